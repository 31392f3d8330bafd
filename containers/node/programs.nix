# Kubernetes and etcd, which Debian lacks. It is null on an architecture for which none are pinned.
{ pkgs }:
let
  pins.amd64 = {
    packages = [ "kubernetes-server=1.34.3=h6950dcc_0" "kubernetes-node=1.34.3=h6950dcc_0" "etcd=3.4.16=ha8f183a_0" ];
    programs = [ "etcd" "kube-apiserver" "kube-controller-manager" "kube-scheduler" "kubelet" ];
    sha256 = "0s11764hqhj2w0vzyapis5ckrnlfvb4fydvvz7mnfbq1aja208i0";
  };
in
if pins ? ${pkgs.arch} then import ../../nix/pkgs/conda.nix pkgs "kubernetes" pins.${pkgs.arch} else null

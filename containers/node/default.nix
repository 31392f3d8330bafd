# `tare-node`: a private single-node Kubernetes, for a user who has no cluster.
{ pkgs }:
let
  isolation = import ../../nix/sandbox { inherit pkgs; };
  inherit (isolation) lab;

  root = pkgs.root "node" {
    packages = [ "containerd" "crun" "containernetworking-plugins" "openssl" "mount" "dash" ];
    # crun is the runtime, and a bridge with no way out needs no firewall.
    without = [ "runc" "iptables" ];
    drop = [ "usr/lib/cni/(?!(bridge|host-local|loopback)$)" "usr/bin/containerd-shim(-runc-v1)?$" ];
    files = isolation.accounts // { "etc/os-release" = "ID=tare\nPRETTY_NAME=Tare\n"; };
  };

  source = builtins.path {
    name = "tare-node-source";
    path = ./.;
    filter = path: _: builtins.match "tare_node|.*[.]py" (baseNameOf path) != null;
  };
  python = module: settings: [
    "${pkgs.set "python-runner"}/bin/python3"
    "-IB"
    "-Xutf8"
    "-c"
    "import sys; sys.path[:0] = ['${source}']; from tare_node.${module} import main; sys.exit(main('${settings}'))"
  ];
  json = name: value: pkgs.file "${name}.json" (builtins.toJSON value);

  settings = json "node" {
    programs = (import ./programs.nix).${pkgs.arch} or null;
    # This is what cleans up after `kill -9`.
    tied = [ lab.setpriv "--pdeathsig=KILL" ];
    room = [ lab.unshare "--mount" "--net" "--pid" "--ipc" "--uts" "--cgroup" "--kill-child" lab.room root ];
    init = python "init" (json "components" (import ./components.nix { inherit pkgs isolation json; }));
  };
in
pkgs.program "tare-node" { } (python "main" settings) // { inherit (root) packages versions; }

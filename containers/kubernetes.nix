{ pkgs, ... }:
let
  python = pkgs.set "python-runner";
  kubectl = pkgs.tools "kubectl" { packages = [ "kubernetes-client" ]; programs.kubectl = "usr/bin/kubectl"; };
  code = builtins.path {
    name = "pods";
    path = ./pods;
    filter = path: _: baseNameOf path != "__pycache__";
  };
  tools = pkgs.madeFrom [ kubectl ] (pkgs.program "pods" { PATH = pkgs.path [ kubectl ]; BUSYBOX = "${pkgs.shell}/bin/busybox"; ENTER = ./scripts/pod.sh; } [ "${python}/bin/python3" "-B" "-Es" code ]);
  pods = words: [ "${tools}/bin/pods" "--kubeconfig=$kubeconfig" "--context=$context" "--namespace=$run" "--state=$state" ] ++ words;
in
{
  kubernetes = {
    inherit tools;
    description = "A pod on this machine's node of the cluster that --kubeconfig and --context name";
    kind = "cluster";
    requires = [{ need = "setting"; name = "kubeconfig"; cause = "no cluster was named with --kubeconfig and --context"; }];
    state = "kubernetes";
    seconds = 5;
    cgroups = "the cluster's";
    enter = [ ];
    load = [ (pods [ "prepare" ]) ];
    run = pods [ "run" "--root=$tree" "$devices" "--" ];
    realtime = [ "--capability=SYS_NICE" ];
    cluster = {
      peer = pods [ "run" "--root=$peer_tree" "--host-network" "--" ];
      address = pods [ "address" ];
      undo = pods [ "remove" ];
    };
    remedy = "It needs a cluster with a node on this machine. `sudo ./tare node --kubeconfig FILE` starts one.";
  };
}

{ pkgs, isolation, ... }:
let
  python = pkgs.set "python-runner";
  kubectl = pkgs.tools "kubectl" { packages = [ "kubernetes-client" ]; programs.kubectl = "usr/bin/kubectl"; };
  code = builtins.path {
    name = "pods";
    path = ./pods;
    filter = path: _: baseNameOf path != "__pycache__";
  };
  tools = pkgs.madeFrom [ kubectl ] (pkgs.program "pods" { PATH = pkgs.path [ kubectl ]; BUSYBOX = "${pkgs.shell}/bin/busybox"; ENTER = ./scripts/pod.sh; } [ "${python}/bin/python3" "-B" "-Es" code ]);
  podsOf = kubeconfig: context: words: [ "${tools}/bin/pods" "--kubeconfig=${kubeconfig}" "--context=${context}" "--namespace=$run" "--state=$state" ] ++ words;

  launching = pods: {
    kind = "cluster";
    load = [ (pods [ "prepare" ]) ];
    create = pods [ "create" "--count=$containers" "--root=$tree" "$devices" "--" ];
    run = pods [ "run" "--pod=$instance" "--root=$tree" "$devices" "--" ];
    realtime = [ "--capability=SYS_NICE" ];
  };

  usersPods = podsOf "$kubeconfig" "$context";
  node = import ./node { inherit pkgs; };
  isPinned = node.programs != null;
in
{
  kubernetes = launching usersPods // {
    inherit tools;
    description = "A pod on this machine's node of the cluster that --kubeconfig and --context name";
    requires = [{ need = "setting"; name = "kubeconfig"; cause = "no cluster was named with --kubeconfig and --context"; }];
    inGuest = "kubernetes:own";
    state = "kubernetes";
    seconds = 5;
    cgroups = "the cluster's";
    enter = [ ];
    cluster = {
      peer = usersPods [ "run" "--root=$peer_tree" "--host-network" "--" ];
      address = usersPods [ "address" ];
      undo = usersPods [ "remove" ];
    };
    remedy = "It needs a cluster with a node on this machine. `sudo ./tare node --kubeconfig FILE` starts one, and kubernetes:own needs none.";
  };

  "kubernetes:own" = launching (podsOf node.kubeconfig node.context) // {
    description = "A pod on a single node that Tare starts for each launch. Inside a guest, `kubernetes` is this";
    tools = pkgs.madeFrom ([ tools node ] ++ (if isPinned then [ node.programs ] else [ ])) tools;
    available = isPinned;
    requires = [{ need = "root"; }] ++ (if isPinned then [ node.programs.requirement ] else [{ need = "impossible"; cause = "no Kubernetes is pinned for ARM"; remedy = "Name a cluster of your own for `kubernetes`."; }]);
    # The node empties this folder when it starts, so `load` runs at each launch.
    state = "node";
    seconds = 25;
    enter = isolation.roomAsInit node.root;
    services = [ node.service ];
    remedy = "Run Tare from a checkout, with micromamba on the PATH to fetch Kubernetes. If sudo hides it, use `sudo env PATH=\"$PATH\" ./tare`.";
  };
}

# A private single-node Kubernetes: as `tare-node`, for a user who has no cluster, and as the parts of an engine.
{ pkgs }:
let
  isolation = import ../../nix/sandbox { inherit pkgs; };
  inherit (isolation) lab;
  programs = import ./programs.nix { inherit pkgs; };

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

  components = import ./components.nix { inherit pkgs isolation json programs; };
  initWithin = seconds: python "init" (json "components" (components // { start_limit = seconds; }));

  settings = json "node" {
    # This is what cleans up after `kill -9`.
    tied = [ lab.setpriv "--pdeathsig=KILL" ];
    room = [ lab.unshare "--mount" "--net" "--pid" "--ipc" "--uts" "--cgroup" "--kill-child" lab.room root ];
    init = if programs == null then null else initWithin 120;
  };
in
pkgs.program "tare-node" { } (python "main" settings) // {
  inherit (root) packages versions;
  inherit programs root;
  inherit (components) kubeconfig;
  context = components.name;
  # An emulated guest takes minutes.
  service = { command = initWithin 600; ready = "the node is up"; };
}

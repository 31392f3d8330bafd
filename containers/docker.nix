{ pkgs
, isolation
, ...
}:
let
  shared = import ./shared/oci.nix;

  root = pkgs.root "docker" {
    packages = [ "docker.io" "crun" "dash" ] ++ pkgs.byEra { debian-12 = [ ]; debian-13 = [ "docker-cli" ]; };
    drop = [ "usr/bin/(dnet|ctr|containerd-shim|containerd-shim-runc-v1)$" "usr/sbin/ovrouter" ];
    files = isolation.accounts;
    links = {
      "usr/sbin/iptables" = "usr/sbin/xtables-nft-multi";
      "usr/sbin/ip6tables" = "usr/sbin/xtables-nft-multi";
    };
  };

  # runc cannot do without cgroups of its own.
  runtime = pkgs.program "runtime" { } [ "/usr/bin/crun" "--cgroup-manager=disabled" ];

  variant = description: settings: {
    inherit description settings;
    kind = "container";
    requires = shared.requiresAsRoot;
    parameters = { inherit (shared) storage; seccomp = shared.seccomp [ ]; };
    tools = root;
    state = "docker";
    seconds = 2;
    enter = isolation.room root;
    services = [
      {
        command = isolation.inRoom [
          "dockerd"
          "--data-root=$state/data"
          "--storage-driver=overlay2"
          "--exec-opt=native.cgroupdriver=cgroupfs"
          "--add-runtime=crun=${runtime}/bin/runtime"
          "--default-runtime=crun"
        ];
        ready = "API listen on";
      }
    ];
    load = [ (isolation.inRoom [ "docker" "load" "--quiet" "--input=$oci" ]) ];
    run = isolation.inRoom [ "docker" "run" "--rm" "--interactive" "--pull=never" "--log-driver=none" "$options" "$devices" "$tag" ];
    realtime = [ "--cap-add=SYS_NICE" ];
    device = "--device=$path";
    remedy = "It needs overlayfs, veth, bridge and nftables in the kernel, and --scratch on ext4, XFS or Btrfs.";
  };
in
{
  docker = variant "Docker, on its own overlay layer and default bridge" { };
  "docker:volume" = variant "Docker, writing to a bind mount" { storage = "volume"; };
  "docker:unconfined" = variant "Docker without its seccomp filter" { seccomp = "off"; };
}

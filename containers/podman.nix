{ pkgs
, isolation
, ...
}:
let
  shared = import ./shared/oci.nix;

  root = pkgs.root "podman" {
    packages = [ "podman" "crun" "netavark" "slirp4netns" "iptables" "dash" ] ++ pkgs.byEra { debian-12 = [ ]; debian-13 = [ "nftables" ]; };
    files =
      isolation.accounts
      // {
        "etc/containers/containers.conf" = ''
          [containers]
          cgroups = "disabled"
          [engine]
          runtime = "crun"
          cgroup_manager = "cgroupfs"
          events_logger = "none"
          lock_type = "file"
          [network]
          network_backend = "netavark"
        '' + pkgs.byEra {
          debian-12 = "";
          # Podman 5 would take pasta, and podman:rootless would then be another platform.
          debian-13 = "default_rootless_network_cmd = \"slirp4netns\"\n";
        };
      };
    links."usr/sbin/iptables" = "usr/sbin/xtables-nft-multi";
    links."usr/sbin/ip6tables" = "usr/sbin/xtables-nft-multi";
  };

  # Debian 13's libaio waits by io_pgetevents, which Podman's filter refuses, so fio could not run under it.
  filter = pkgs.byEra {
    debian-12 = [ ];
    debian-13 = [
      "--security-opt=seccomp=${pkgs.run "seccomp-with-aio.json" { inherit root; } ''
        sed '/"io_pgetevents",/d; s/"io_getevents",/& "io_pgetevents",/' $root/usr/share/containers/seccomp.json >$out
      ''}"
    ];
  };

  variant = description: { settings ? { }, rootless ? false }:
    let
      podman = isolation.inRoom [ "TMPDIR=$state" "podman" "--root=$state/storage" "--storage-driver=overlay" ];
    in
    {
      inherit description settings;
      kind = "container";
      requires = if rootless then [{ need = "device"; name = "/dev/net/tun"; }] else shared.requiresAsRoot;
      parameters = { inherit (shared) storage; seccomp = shared.seccomp filter; };
      tools = root;
      state =
        if rootless
        then "podman-rootless"
        else "podman";
      seconds = 1;
      enter =
        isolation.room root
        ++ (
          if rootless
          then [ (isolation.script "unprivileged" ./scripts/unprivileged.sh) "$state" ]
          else [ ]
        );
      load = [ (podman ++ [ "load" "--quiet" "--input=$oci" ]) ];
      # With --rm, Podman mounts the layer as volatile, and fsync does nothing.
      run = podman ++ [ "run" "--name=tare$instance" "--replace" "--interactive" "--pull=never" "--log-driver=none" "$options" "$devices" "$tag" ];
      realtime = [ "--cap-add=SYS_NICE" ];
      device = "--device=$path";
      # slirp4netns gives each container a network of its own.
      connects = !rootless;
      remedy =
        if rootless
        then "It needs user namespaces, Linux 5.11 or later, and read and write access to /dev/net/tun."
        else "It needs overlayfs, veth, bridge and nftables in the kernel, and --scratch on ext4, XFS or Btrfs.";
    };
in
{
  podman = variant "Podman, on its own overlay layer and default bridge" { };
  "podman:volume" = variant "Podman, writing to a bind mount" { settings.storage = "volume"; };
  "podman:unconfined" = variant "Podman without its seccomp filter" { settings.seccomp = "off"; };
  "podman:rootless" = variant "Podman without root, networked by slirp4netns" { rootless = true; };
}

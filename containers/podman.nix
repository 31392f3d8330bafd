{ pkgs, isolation, ... }:
let
  shared = import ./shared/oci.nix { inherit pkgs; };
  stock = import ./shared/stock.nix;
  declared = import ./shared/mechanisms.nix;
  entry = import ./shared/entry.nix { inherit isolation; };

  root = pkgs.root "podman" {
    packages = [ "podman" "crun" "runc" "apparmor" "netavark" "slirp4netns" "passt" "uidmap" "iptables" "dash" ]
      ++ pkgs.byEra { debian-12 = [ ]; debian-13 = [ "nftables" ]; };
    files =
      isolation.accounts
      // {
        # A room has no systemd, and so no journal.
        "etc/containers/containers.conf" = ''
          [containers]
          log_driver = "k8s-file"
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
        "etc/without-cgroups/containers/containers.conf.d/cgroups.conf" = ''
          [containers]
          cgroups = "disabled"
        '';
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
  parameters = shared.parameters // { seccomp = shared.seccompWith filter; };

  slirpRoute = "by a tap to 10\\.0\\.2\\.2";
  rootlessNetwork = parameters.network // {
    description = "The program that carries its traffic, the host's own network, or a port that slirp4netns publishes";
    default = "slirp4netns";
    mechanism = declared.network // { replaces = [ "slirp" "mtu" ]; };
    values = {
      inherit (parameters.network.values) host;
      slirp4netns = { publish = shared.publish ""; facts.default_route = slirpRoute; };
      published = shared.published "" slirpRoute;
      pasta = {
        options = pkgs.byEra {
          debian-12 = [ "--network-cmd-path=${pkgs.program "pasta" { } ./scripts/pasta.sh}/bin/pasta" ];
          debian-13 = [ "--network=pasta" ];
        };
        # Podman 4.3 would carry a published port past pasta.
        publish = pkgs.byEra { debian-12 = null; debian-13 = shared.publish ""; };
        # pasta copies the host's routes.
        facts.default_route = "by a tap ${shared.routes.host}";
      };
    };
  };

  # The scratch folder belongs to root. A named volume is a bind mount on the same disk, and belongs to Podman's user.
  rootlessStorage = parameters.storage // {
    values = parameters.storage.values // { volume = parameters.storage.values.volume // { options = [ "--volume=scratch:/scratch" ]; }; };
  };

  # They change slirp4netns alone, so the container keeps a network of its own.
  ofSlirp = mechanism: mechanism // { facts.default_route = slirpRoute; };
  slirpParameters = {
    slirp = {
      description = "Whether slirp4netns carries its traffic, or pasta";
      values = {
        on.facts.default_route = slirpRoute;
        off = rootlessNetwork.values.pasta // { publish = pkgs.byEra { debian-12 = null; debian-13 = [ ]; }; };
      };
      mechanism = ofSlirp declared.slirp;
    };
    mtu = {
      description = "The MTU of slirp4netns, in bytes";
      pattern = "[1-9][0-9]{2,4}";
      example = "1500";
      options = [ "--network=slirp4netns:mtu=$value" ];
      facts.default_route = slirpRoute;
      mechanism = ofSlirp declared.mtu;
    };
  };

  # `options` are those that every container gets, and `user` is the command that drops root.
  engine = { program, mechanisms, options ? [ ], user ? [ ] }:
    let
      podman = isolation.inRoom [ "TMPDIR=$state" program "--root=$state/storage" "--storage-driver=overlay" ];
    in
    {
      kind = "container";
      tools = root;
      cgroups = "stock, where the run has some";
      seconds = 1;
      enter = isolation.room root ++ mechanisms ++ [ "--without-bridge-filter" "$setup" ] ++ user;
      load = [ (podman ++ [ "load" "--quiet" "--input=$oci" ]) ];
      inspect = shared.inspect { engine = podman; inherit options; fields = shared.podmanFields; };
      # With --rm, Podman mounts the layer as volatile, and fsync does nothing.
      run = podman ++ [ "run" "--name=tare$instance" "--replace" "--interactive" "--pull=never" ] ++ options ++ [ "$options" "$devices" "$tag" ];
      client = "podman";
      ociOptions = true;
      realtime = [ "--cap-add=SYS_NICE" ];
      device = "--device=$path";
      volume = "--volume=$source:$target";
      readOnlyVolume = "--volume=$source:$target:ro";
    };

  asRoot = description: settings: engine { program = "podman"; mechanisms = entry.asRoot; } // {
    inherit (entry) undo;
    inherit description parameters settings;
    cdi = "/etc/cdi";
    requires = shared.requiresAsRoot;
    stock = { inherit (stock) cgroups AppArmor; };
    state = "podman";
    remedy = "It needs overlayfs, veth, bridge and nftables in the kernel, and --scratch on ext4, XFS or Btrfs.";
  };

  rootless = engine {
    program = "${pkgs.program "rootless-podman" { } ./scripts/rootless-podman.sh}/bin/rootless-podman";
    mechanisms = entry.rootless;
    options = [ "--cgroup-parent=/rootless" ];
    user = [ (isolation.script "unprivileged" ./scripts/unprivileged.sh) "$state" ];
  };
in
{
  podman = asRoot "Podman, on its own overlay layer and default bridge" { };
  "podman:volume" = asRoot "Podman, writing to a bind mount" { storage = "volume"; };
  "podman:unconfined" = asRoot "Podman without its seccomp filter" { seccomp = "off"; };
  "podman:rootless" = rootless // {
    description = "Podman without root, networked by slirp4netns";
    requires = [{ need = "device"; name = "/dev/net/tun"; }];
    # Only root can load an AppArmor profile.
    parameters = removeAttrs parameters [ "apparmor" ] // slirpParameters // { network = rootlessNetwork; storage = rootlessStorage; };
    stock = { inherit (stock) cgroups; };
    state = "podman-rootless";
    # Each container has a network of its own.
    connects = false;
    remedy = "It needs user namespaces, Linux 5.11 or later, and read and write access to /dev/net/tun.";
  };
}

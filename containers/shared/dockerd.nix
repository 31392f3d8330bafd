# A private Docker daemon with the image loaded, for the engines that run on one.
{ pkgs, isolation }:
let
  shared = import ./oci.nix { inherit pkgs; };
  entry = import ./entry.nix { inherit isolation; };
  daemon = pkgs.program "start-dockerd" { } ../scripts/dockerd.sh;
  docker = isolation.inRoom [ "docker" ];
in
rec {
  root = pkgs.root "docker" {
    packages = [ "docker.io" "runc" "crun" "apparmor" "dash" ] ++ pkgs.byEra { debian-12 = [ ]; debian-13 = [ "docker-cli" ]; };
    drop = [ "usr/bin/(dnet|ctr|containerd-shim|containerd-shim-runc-v1)$" "usr/sbin/ovrouter" ];
    files = isolation.accounts;
    links = {
      "usr/sbin/iptables" = "usr/sbin/xtables-nft-multi";
      "usr/sbin/ip6tables" = "usr/sbin/xtables-nft-multi";
    };
  };

  # It changes the firewall of the launch's own network, so the user's own Docker cannot have it.
  proxy = {
    description = "Whether clients come through Docker's userland proxy, as those on localhost do";
    values = {
      # With no address translated, each connection ends at docker-proxy.
      on.beside = [ "env" "PATH=/usr/sbin:/usr/bin" "iptables" "--table" "nat" "--insert" "PREROUTING" "--jump" "ACCEPT" ];
      off = { };
    };
    mechanism = (import ./mechanisms.nix).proxy;
  };

  # The fields of an engine. `runtimes` are programs by name, and `options` are those that every container gets.
  engine = { runtimes ? { }, options ? [ ] }:
    let
      all = runtimes // { crun = "${pkgs.program "crun" { } ../scripts/crun.sh}/bin/crun"; };
    in
    {
      kind = "container";
      requires = shared.requiresAsRoot;
      cgroups = "stock, where the run has some";
      seconds = 2;
      enter = isolation.room root ++ entry.asRoot ++ [ "$setup" ];
      inherit (entry) undo;
      services = [
        {
          command = isolation.inRoom ([ "${daemon}/bin/start-dockerd" "--data-root=$state/data" "--storage-driver=overlay2" "--exec-opt=native.cgroupdriver=cgroupfs" ]
            ++ map (name: "--add-runtime=${name}=${all.${name}}") (builtins.attrNames all));
          ready = "API listen on";
        }
      ];
      load = [ (docker ++ [ "load" "--quiet" "--input=$oci" ]) ];
      inspect = shared.inspect { engine = docker; inherit options; fields = shared.dockerFields; } ++ [ shared.readBridgeFilter ];
      run = docker ++ [ "run" "--rm" "--interactive" "--pull=never" ] ++ options ++ [ "$options" "$devices" "$tag" ];
      client = "docker";
      ociOptions = true;
      realtime = [ "--cap-add=SYS_NICE" ];
      device = "--device=$path";
      volume = "--volume=$source:$target";
      readOnlyVolume = "--volume=$source:$target:ro";
      remedy = "It needs overlayfs, veth, bridge and nftables in the kernel, and --scratch on ext4, XFS or Btrfs.";
    };
}

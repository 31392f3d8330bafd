# Everything that one kind of builder can make.
{ system
, roots ? [ ]
  # The commit, which a result folder records.
, revision ? null
  # The flake's, for the NixOS half, which plain `nix build` and `nixos-rebuild` build.
, inputs ? null
  # A NixOS host's `boot.kernelPackages`. With it, guests are NixOS too, on that kernel.
, hostKernel ? null
,
}:
let
  inherit (builtins) attrValues concatMap mapAttrs;
  inherit (import ./prelude.nix) genAttrs mapAttrsToList mergeAll optionals unique;
  architectures = builtins.attrValues (import ../pkgs/architectures.nix).ofSystem;
  definitions = import ./definitions.nix { roots = [ ../../. ] ++ roots; };
  eras = import ./eras.nix;
  pkgsIn = genAttrs eras.names (era: genAttrs architectures (arch: import ../pkgs { inherit system arch era roots; triesMirrors = inputs != null; }));
  pkgsFor = pkgsIn.${eras.default};

  hostsIn = genAttrs eras.names (era: mapAttrs
    (name: data:
      import ./target.nix {
        inherit definitions inputs hostKernel;
        host = data // { inherit name; };
        pkgs = pkgsIn.${era}.${data.arch};
      })
    definitions.hosts);

  # What is built for a run follows the `era` in its argument.
  inEra = host: function: given: hostsIn.${if given.era or null == null then eras.default else given.era}.${host}.${function} given;

  wantedIn = era: arch:
    let
      pkgs = pkgsIn.${era}.${arch};
    in
    unique (concatMap (set: set.packages) (attrValues pkgs.ownSets) ++ lab.workloadPackages.unpacked
      ++ (import ../../instruments/http { inherit pkgs; }).packages
      ++ concatMap (target: (import ../pkgs/compilers.nix { inherit arch target; inherit (pkgs) gcc; cxx = era == eras.default; }).packages) architectures
      ++ concatMap (target: target.packages) (builtins.filter (target: target.host.arch == arch) (attrValues hostsIn.${era})));

  # An image holds the light benchmarks. Its `for.STUDY` holds that study's large ones too.
  image = target: kind: kind (target.holding target.light) // {
    for = mapAttrs (_: study: kind (target.holding (unique (target.light ++ study.benchmarks)))) definitions.studies;
  };

  lab = rec {
    inherit system roots;
    inherit (definitions) studies;
    pkgs = pkgsFor.${(import ../pkgs/architectures.nix).ofSystem.${system}};

    newer = pkgsIn.debian-13.${pkgs.arch};

    hosts = mapAttrs (name: target: target // genAttrs [ "manifest" "remote" "smoke" ] (inEra name)) hostsIn.${eras.default};

    # The catalog of what an era has.
    catalogOf = era: builtins.fromJSON (builtins.unsafeDiscardStringContext (builtins.readFile (import ./catalog.nix {
      inherit studies;
      hosts = mapAttrs (_: target: target // target.inEra) hostsIn.${era};
    })));

    commands = import ./commands.nix revision lab;

    images = mergeAll (mapAttrsToList
      (name: target: {
        "oci-${name}" = image target (held: held.standalone.oci);
        "nspawn-${name}" = image target (held: held.standalone.rootfs);
        "image-${name}" = image target (held: held.image) // { realtime = image target (held: held.realtimeImage); };
        "guest-${name}" = image target (held: held.guest);
        "smoke-${name}" = target.smoke studies.smoke;
      })
      hosts);

    oneUser = pkgs.compile "one-user" { sources = [ ../../instruments/workloads/one-user.c ]; };

    workloadPackages = import ../../instruments/workloads/packages.nix;

    composeReader = import ../../instruments/compose/reader.nix { inherit pkgs newer; };

    node = import ../../containers/node { inherit pkgs; };

    # What `tare lock` asks apt for: lock, architecture, packages.
    wanted = genAttrs eras.names (era: genAttrs architectures (wantedIn era));
  };
in
lab

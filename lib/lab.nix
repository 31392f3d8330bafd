# Everything that one kind of builder can make.
{ system
, roots ? [ ]
  # The flake's, for the NixOS half.
, inputs ? null
,
}:
let
  inherit (builtins) attrValues concatMap mapAttrs;
  inherit (import ./prelude.nix) genAttrs mapAttrsToList mergeAll unique;
  architectures = builtins.attrValues (import ../pkgs/architectures.nix).ofSystem;
  definitions = import ./definitions.nix { roots = [ ../. ] ++ roots; };
  pkgsFor = genAttrs architectures (arch: import ../pkgs { inherit system arch; });

  # An image holds the light benchmarks. Its `for.STUDY` holds that study's large ones too.
  image = target: kind: kind (target.holding target.light) // {
    for = mapAttrs (_: study: kind (target.holding (unique (target.light ++ study.benchmarks)))) definitions.studies;
  };

  lab = rec {
    inherit system roots;
    inherit (definitions) studies;
    pkgs = pkgsFor.${(import ../pkgs/architectures.nix).ofSystem.${system}};

    newer = import ../pkgs { inherit system; era = "debian-13"; };

    hosts = mapAttrs
      (name: data:
        import ./target.nix {
          inherit definitions inputs;
          host = data // { inherit name; };
          pkgs = pkgsFor.${data.arch};
        })
      definitions.hosts;

    commands = import ./commands.nix lab;

    images = mergeAll (mapAttrsToList
      (name: target: {
        "oci-${name}" = image target (held: held.standalone.oci);
        "nspawn-${name}" = image target (held: held.standalone.rootfs);
        "image-${name}" = image target (held: held.image);
        "guest-${name}" = image target (held: held.guest);
        "smoke-${name}" = target.smoke studies.smoke;
      })
      hosts);

    workloadPackages = import ../workloads/packages.nix;

    node = import ../containers/node { inherit pkgs; };

    # What `tare lock` asks apt for: lock, architecture, packages.
    wanted = {
      debian-12 = genAttrs architectures (arch:
        unique (concatMap (set: set.packages) (attrValues pkgsFor.${arch}.sets) ++ workloadPackages ++ node.packages
          ++ concatMap (target: (import ../pkgs/compilers.nix { inherit arch target; cxx = true; }).packages) architectures
          ++ concatMap (target: target.packages) (builtins.filter (target: target.host.arch == arch) (attrValues hosts))));
      debian-13 = genAttrs architectures (arch: concatMap (set: set.packages) (attrValues (import ../pkgs/newer-sets.nix { inherit arch; })));
    };
  };
in
lab

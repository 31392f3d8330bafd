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
        "oci-${name}" = target.standalone.oci;
        "nspawn-${name}" = target.standalone.rootfs;
        "image-${name}" = target.image;
        "guest-${name}" = target.guest;
        "smoke-${name}" = target.smoke studies.smoke;
      })
      hosts);

    # What `tare lock` asks apt for: lock, architecture, packages.
    wanted = {
      debian-12 = genAttrs architectures (arch:
        unique (concatMap (set: set.packages) (attrValues pkgsFor.${arch}.sets)
          ++ concatMap (target: target.packages) (builtins.filter (target: target.host.arch == arch) (attrValues hosts))));
      debian-13 = genAttrs architectures (arch: concatMap (set: set.packages) (attrValues (import ../pkgs/newer-sets.nix { inherit arch; })));
    };
  };
in
lab

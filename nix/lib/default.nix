# The flake's `lib`.
let
  inherit (builtins) mapAttrs;
  inherit (import ./prelude.nix) genAttrs;
in
rec {
  systems = builtins.attrNames (import ../pkgs/architectures.nix).ofSystem;

  mkLab = import ./lab.nix;

  # Apps and packages for Tare's definitions, and for those under each of `roots`.
  mkFlake = { roots ? [ ], revision ? null }:
    let
      labs = genAttrs systems (system: mkLab { inherit system roots revision; });
      app = _: package: {
        type = "app";
        program = import ./launcher.nix package;
      };
    in
    {
      apps = mapAttrs (_: lab: mapAttrs app lab.commands) labs;
      packages = mapAttrs (_: lab: lab.commands // lab.images) labs;
    };
}

# The flake outputs for working on Tare itself.
{ lib }:
let
  inherit (import ../nix/lib/prelude.nix) genAttrs;
  each = file: genAttrs lib.systems (system: import file (lib.mkLab { inherit system; }));
in
{
  checks = each ./default.nix;
  devShells = each ./shell.nix;
  legacyPackages = each ./tools.nix;
  formatter = each ./formatter.nix;
}

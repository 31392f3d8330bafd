# Debian 13's engines under names of their own, so that one run can compare them with Debian 12's on the same tools.
{ pkgs, ... }@arguments:
let
  era = "debian-13";
  ofEra = name:
    let
      engine = (import (./. + "/${name}.nix") (arguments // { pkgs = pkgs.inEra era; })).${name};
    in
    {
      name = "${name}:${era}";
      value = engine // {
        description = "${engine.description}, from Debian 13";
        state = "${engine.state}-${era}";
        # That era's lock has its packages already.
        tools = engine.tools // { packages = [ ]; };
        # Those files leave the mirrors, so no host image holds them.
        requires = engine.requires ++ [{ need = "download"; name = "nix-store"; }];
        remedy = "${engine.remedy} A host image does not hold it.";
      };
    };
in
builtins.listToAttrs (map ofEra [ "docker" "podman" "nspawn" "gvisor" ])

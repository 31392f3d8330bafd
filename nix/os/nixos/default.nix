# The flake's NixOS outputs. All that needs nixpkgs is under legacyPackages, which `nix flake check` does not read.
{ lib, inputs }:
let
  inherit (builtins) mapAttrs;
  inherit (import ../../lib/prelude.nix) genAttrs mapAttrsToList mergeAll;
  module = import ./module.nix { inherit lib inputs; };

  outputs = system:
    let
      lab = lib.mkLab { inherit system inputs; };
      hosts = mapAttrs (_: import ./generate.nix { inherit inputs module system; }) lab.hosts;
    in
    {
      nixosConfigurations = hosts;
      nixos = mergeAll
        (mapAttrsToList
          (name: host: {
            "image-${name}" = host.config.system.build.${host.config.formatAttr};
            "guest-${name}" = lab.hosts.${name}.nixosGuest;
          })
          hosts) // {
        test = import ../../../checks/nixos/test.nix { inherit inputs module system; };
      };
    };
in
{
  nixosModules.default = module;
  legacyPackages = genAttrs lib.systems outputs;
}

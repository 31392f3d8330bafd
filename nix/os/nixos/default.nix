# The flake's NixOS outputs. All that needs nixpkgs is under legacyPackages, which `nix flake check` does not read.
{ lib, inputs }:
let
  inherit (builtins) mapAttrs;
  inherit (import ../../lib/prelude.nix) genAttrs mapAttrsToList mergeAll unique;
  module = import ./module.nix { inherit lib inputs; };

  outputs = system:
    let
      lab = lib.mkLab { inherit system inputs; };
      generate = import ./generate.nix { inherit inputs module system; };

      # An output holds the light benchmarks. Its `for.STUDY` holds that study's large ones too.
      withStudies = make: make [ ] // { for = mapAttrs (_: study: make study.benchmarks) lab.studies; };
      outputsOf = name: target:
        let holding = more: target.holding (unique (target.light ++ more)); in
        {
          "image-${name}" = withStudies (more: generate.output (generate.host target more));
          "guest-${name}" = withStudies (more: (holding more).nixosGuest);
          "nspawn-${name}" = withStudies (more: generate.nspawn target (holding more).runInPlace);
          "oci-${name}" = withStudies (more: generate.oci target (holding more).runInPlace);
        };
    in
    {
      nixosConfigurations = mapAttrs (_: target: generate.host target [ ]) lab.hosts;
      nixos = mergeAll (mapAttrsToList outputsOf lab.hosts) // {
        test = import ../../../checks/nixos/test.nix { inherit inputs module system; };
      };
    };
in
{
  nixosModules.default = module;
  legacyPackages = genAttrs lib.systems outputs;
}

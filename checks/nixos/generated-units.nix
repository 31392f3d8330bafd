# The units that the NixOS module generates, with the derivations of the programs that they start.
{ nixpkgs, system }:
let
  inherit (builtins) attrNames concatMap getContext;
  lib = import ../../nix/lib;
  inputs = { inherit nixpkgs; };
  inherit (import ../../nix/os/nixos/evaluate.nix {
    inherit inputs;
    host.arch = (import ../../nix/pkgs/architectures.nix).ofSystem.${system};
    modules = [
      (import ../../nix/os/nixos/module.nix { inherit lib inputs; })
      {
        services.tare = {
          enable = true;
          study = "smoke";
          engines = [ "podman" ];
          card = "/boot";
          runAtBoot = true;
          settings = { benchmarks = [ "ping" ]; platforms = [ "podman" ]; rounds = 1; };
        };
      }
    ];
  }) config;
in
{
  units = (import ../../nix/lib/prelude.nix).genAttrs
    [ "run-benchmarks.timer" "tare-boot.service" "run-benchmarks.target" "run-benchmarks.service" ]
    (name: config.systemd.units.${name}.text);
  programs = concatMap (name: attrNames (getContext config.systemd.services.${name}.serviceConfig.ExecStart)) [ "tare-boot" "run-benchmarks" ];
  inherit (config.services.tare) settings;
  # The units find systemctl here.
  systemd = "${config.systemd.package}";
}

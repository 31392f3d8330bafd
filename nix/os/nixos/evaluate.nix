# A NixOS system for one of Tare's hosts.
{ inputs, host, modules }:
import "${inputs.nixpkgs}/nixos/lib/eval-config.nix" {
  system = null;
  modules = modules ++ [{
    nixpkgs.hostPlatform = "${(import ../../pkgs/architectures.nix).${host.arch}.machine}-linux";
    system.stateVersion = "26.05";
  }];
}

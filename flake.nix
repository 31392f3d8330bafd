{
  description = "What containers and virtual machines cost against bare metal";

  # Only the NixOS outputs read these, and Nix fetches an input when it is first read.
  inputs = {
    nixpkgs = { url = "github:nixos/nixpkgs/nixos-unstable"; flake = false; };
    microvm = { url = "github:microvm-nix/microvm.nix"; flake = false; };
    nixos-generators = { url = "github:nix-community/nixos-generators"; flake = false; };
  };

  outputs = inputs:
    let
      lib = import ./nix/lib;
      development = import ./checks/outputs.nix { inherit lib; };
      nixos = import ./nix/os/nixos { inherit lib inputs; };
    in
    lib.mkFlake { revision = inputs.self.rev or null; } // development // nixos // {
      inherit lib;
      templates.default = { path = ./nix/template; description = "A flake that adds a benchmark and a host to Tare"; };
      legacyPackages = builtins.mapAttrs (system: own: own // development.legacyPackages.${system}) nixos.legacyPackages;
    };
}

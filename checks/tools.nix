# What `tare check` uses beyond `nix flake check`, which must not need Debian 13's files or nixpkgs.
lab: {
  tools = {
    nix = lab.newer.set "nix";
    boot-raspi4b = (import ./boot lab lab.hosts.rpi4).raspi4b;
    assertions = import ./nixos/assertions.nix;
  };
}

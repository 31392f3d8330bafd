# What only Debian 13 has. Its files leave the mirrors, so no run needs these, and tests that do can be skipped.
_: {
  seed.packages = [ "busybox-static" ];

  # The first with a Raspberry Pi 4.
  qemu-arm64 = {
    packages = [ "qemu-system-arm" ];
    without = [ "libspice-server1" "libgbm1" "ipxe-qemu" ];
    programs.qemu = "usr/bin/qemu-system-aarch64";
  };

  nix = {
    packages = [ "nix-bin" ];
    programs = builtins.listToAttrs (map (name: { inherit name; value = "usr/bin/nix"; }) [ "nix" "nix-store" "nix-instantiate" ]);
  };
}

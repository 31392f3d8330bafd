# Debian 13's sets. Its files leave the mirrors, so only `--era debian-13` needs these, and tests that do can be skipped.
# A set that is not here is the lab's own, and is Debian 12's in every era.
{ arch }:
let
  older = import ./sets.nix { inherit arch; };
  qemu = name: keep: older.${name} // {
    inherit keep;
    without = [ "libspice-server1" "libgbm1" "ipxe-qemu" ];
  };
in
{
  seed.packages = [ "busybox-static" ];

  inherit (older) linux guest-system;

  # The parser of Compose files, in every era.
  compose.packages = [ "docker-compose" ];

  inherit (older) podman-dns;

  # For unpacking its kernel.
  zstd = {
    packages = [ "zstd" ];
    programs.zstd = "usr/bin/zstd";
  };

  qemu-amd64 = qemu "qemu-amd64" [ "usr/share/seabios/bios-256k.bin" "usr/share/qemu/*.bin" ] // {
    # It no longer looks for firmware beside itself.
    arguments.qemu = out: [ "-L" "${out}/usr/share/seabios" "-L" "${out}/usr/share/qemu" ];
  };
  # The first with a Raspberry Pi 4.
  qemu-arm64 = qemu "qemu-arm64" [ ];

  nix = {
    packages = [ "nix-bin" ];
    programs = builtins.listToAttrs (map (name: { inherit name; value = "usr/bin/nix"; }) [ "nix" "nix-store" "nix-instantiate" ]);
  };
}

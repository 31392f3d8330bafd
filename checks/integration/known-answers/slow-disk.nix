# bin/slow-disk, which runs a command beside a filesystem on a disk whose flush takes 100 ms.
let
  pkgs = import ../../../nix/pkgs { system = builtins.currentSystem; };
  server = pkgs.tools "disk-server" {
    packages = [ "qemu-system-common" ];
    inherit (pkgs.sets.qemu-amd64) without;
    programs.qemu-storage-daemon = "usr/bin/qemu-storage-daemon";
  };
  delay = pkgs.compile "slow-flush" { sources = [ ./slow-flush.c ]; flags = [ "-shared" "-fPIC" ]; runtime = server; };
in
pkgs.program "slow-disk"
{
  SERVER = "${server}/bin/qemu-storage-daemon";
  DELAY = "${delay}/bin/slow-flush";
  MKFS = "${pkgs.set "mkfs"}/bin/mke2fs";
} ./slow-disk.sh

# Booting through EFI firmware, with systemd-boot where firmware looks on a removable disk.
{ pkgs, cmdline, ... }:
let
  loader = pkgs.root "systemd-boot" pkgs.sets.efi;
  name = pkgs.board.efi;
in
{
  table = "gpt";
  files = {
    "EFI/BOOT/boot${name}.efi" = "${loader}/usr/lib/systemd/boot/efi/systemd-boot${name}.efi";
    "loader/entries/tare.conf" = pkgs.file "tare.conf" "title Tare\nlinux /vmlinuz\ninitrd /initrd\noptions ${cmdline}\n";
  };
}

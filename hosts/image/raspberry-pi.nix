# Booting by the Pi 4's own firmware, with the kernel's device tree.
{ pkgs, cmdline, linux }:
let
  firmware = "${pkgs.root "raspi-firmware" pkgs.sets.raspberry-pi}/usr";
  deviceTree = pkgs.run "device-tree" { inherit linux; } "cp $linux/usr/lib/linux-image-*/broadcom/bcm2711-rpi-4-b.dtb $out";
in
{
  inherit deviceTree;
  # Early boot loaders of the Pi 4 cannot read GPT.
  table = "dos";
  files = {
    "start4.elf" = "${firmware}/lib/raspi-firmware/start4.elf";
    "fixup4.dat" = "${firmware}/lib/raspi-firmware/fixup4.dat";
    "firmware-licence.txt" = "${firmware}/share/doc/raspi-firmware/copyright";
    "bcm2711-rpi-4-b.dtb" = deviceTree;
    "cmdline.txt" = pkgs.file "cmdline.txt" "${cmdline}\n";
    "config.txt" = pkgs.file "config.txt" ''
      arm_64bit=1
      arm_boost=1
      enable_uart=1
      upstream_kernel=1
      kernel=vmlinuz
      initramfs initrd followkernel
    '';
  };
}

# Boots a host's flashable image in QEMU, and reads the results off its boot partition as a laptop would.
{ pkgs, newer, ... }:
{ host, image, ... }@target:
let
  firmware = "${pkgs.root "firmware" pkgs.sets.firmware}/usr/share";
  qemu = pkgs.set "qemu-${host.arch}";

  boot = name: attributes: pkgs.run name
    ({
      inherit image;
      GCONV_PATH = pkgs.charsets;
      tools = [ (attributes.qemu or qemu) (pkgs.set "disks") (pkgs.set "ssh") ];
      cmdline = "";
      engine = "nspawn";
      overSsh = false;
    } // attributes) ./boot.sh;

  # QEMU does not run the Pi's firmware, so it is given what the firmware would load from the card.
  loaded = { cmdline = "${image.cmdline} console=ttyAMA0 tare.emulated"; };

  # QEMU's Pi lacks these devices, and Linux would wait for them.
  deviceTree = pkgs.run "device-tree" { tools = [ (pkgs.set "device-tree") ]; inherit (image) deviceTree; } ''
    cat $deviceTree >$out
    for node in clock@7ef00000 interrupt-controller@7ef00100 i2c@7ef04500 i2c@7ef09500; do fdtput -t s $out /soc/$node status disabled; done
    fdtput -d $out /soc/mmc@7e300000 mmc-pwrseq || true
  '';

  # Each takes its disk through a different driver.
  machines = {
    efi-amd64 = {
      machine = "-machine q35 -cpu ${target.pkgs.board.cpu} -m 2G -bios ${firmware}/ovmf/OVMF.fd -device ide-hd,drive=disk";
      overSsh = true;
    };
    efi-arm64.machine = "-machine virt -cpu cortex-a72 -m 2G -bios ${firmware}/qemu-efi-aarch64/QEMU_EFI.fd -device nvme,serial=1,drive=disk";
    raspberry-pi-arm64 = loaded // {
      machine = "-machine virt -cpu cortex-a72 -m 2G -device qemu-xhci -device usb-storage,drive=disk";
    };
  };
in
boot "boot-${host.name}" machines."${host.boot}-${target.pkgs.arch}" // {
  raspi4b = boot "boot-${host.name}-raspi4b" (loaded // {
    qemu = newer.set "qemu-arm64";
    # Its card has no DMA, and is so slow that Linux gives up on it unless the clock counts instructions.
    machine = "-machine raspi4b -dtb ${deviceTree} -icount shift=1,sleep=off";
    # Opening its second serial port locks Linux up.
    cmdline = builtins.replaceStrings [ "console=ttyS1,115200" ] [ "maxcpus=1" ] loaded.cmdline;
    engine = "native:control";
    interface = "sd";
  });
}

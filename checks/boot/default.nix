# Boots a host's flashable image in QEMU, and reads the results off its boot partition as a laptop would.
{ pkgs, newer, commands, images, studies, ... }:
{ host, image, holding, ... }@target:
let
  firmware = "${pkgs.root "firmware" pkgs.sets.firmware}/usr/share";
  qemu = pkgs.set "qemu-${host.arch}";

  # It holds only what boot.sh measures. The whole image takes a gigabyte, and the slow tests boot it.
  smallImage = (holding [ "sysbench-cpu" "sysbench-fsync" ]).imageWithoutReport [ "nspawn" ];

  boot = name: disk: attributes: pkgs.run name
    (disk.ingredients // {
      assemble = ../../hosts/image/disk.sh;
      tools = [ (attributes.qemu or qemu) (pkgs.set "disks") (pkgs.set "ssh") ];
      cmdline = "";
      # A line of tare.toml, and the number of values that it gives on two platforms.
      work = ''benchmarks = ["sysbench-cpu", "sysbench-fsync"]'';
      values = 4;
      engine = "nspawn";
      overSsh = false;
    } // attributes) ./boot.sh;

  # QEMU does not run the Pi's firmware, so it is given what the firmware would load from the card.
  loaded = disk: { cmdline = "${disk.cmdline} console=ttyAMA0 tare.emulated"; };

  # QEMU's Pi lacks these devices, and Linux would wait for them.
  deviceTree = pkgs.run "device-tree" { tools = [ (pkgs.set "device-tree") ]; inherit (image) deviceTree; } ''
    cat $deviceTree >$out
    for node in clock@7ef00000 interrupt-controller@7ef00100 i2c@7ef04500 i2c@7ef09500; do fdtput -t s $out /soc/$node status disabled; done
    fdtput -d $out /soc/mmc@7e300000 mmc-pwrseq || true
  '';

  # Each takes its disk through a different driver.
  machines = disk: {
    efi-amd64 = {
      machine = "-machine q35 -cpu ${target.pkgs.board.cpu} -m 2G -bios ${firmware}/ovmf/OVMF.fd -device ide-hd,drive=disk";
      overSsh = true;
    };
    efi-arm64.machine = "-machine virt -cpu cortex-a72 -m 2G -bios ${firmware}/qemu-efi-aarch64/QEMU_EFI.fd -device nvme,serial=1,drive=disk";
    raspberry-pi-arm64 = loaded disk // {
      machine = "-machine virt -cpu cortex-a72 -m 2G -device qemu-xhci -device usb-storage,drive=disk";
    };
  };

  bootOnItsBoard = name: disk: attributes: boot name disk ((machines disk)."${host.boot}-${target.pkgs.arch}" // attributes);

  # The whole project is an input of the command, so only this last step is taken again after an edit.
  checkReport = name: hasReport: booted: pkgs.run name { inherit booted hasReport; inherit (booted) values; tools = [ commands.default ]; } ./report.sh // { inherit booted; };
in
checkReport "boot-${host.name}" false (bootOnItsBoard "booted-${host.name}" (smallImage { }) { }) // {
  released = checkReport "boot-${host.name}-released" true (bootOnItsBoard "booted-${host.name}-released" image { });

  realtime = checkReport "boot-${host.name}-realtime" false (bootOnItsBoard "booted-${host.name}-realtime" (smallImage { isRealtime = true; }) { });

  study = checkReport "boot-${host.name}-study" true (bootOnItsBoard "booted-${host.name}-study" images."image-${host.name}".for.csp {
    work = ''study = "csp"'';
    values = 2 * builtins.length studies.csp.benchmarks;
  });

  raspi4b = checkReport "boot-${host.name}-raspi4b" true (boot "booted-${host.name}-raspi4b" image (loaded image // {
    qemu = newer.set "qemu-arm64";
    # Its card has no DMA, and is so slow that Linux gives up on it unless the clock counts instructions.
    machine = "-machine raspi4b -dtb ${deviceTree} -icount shift=1,sleep=off";
    # Opening its second serial port locks Linux up.
    cmdline = builtins.replaceStrings [ "console=ttyS1,115200" ] [ "maxcpus=1" ] (loaded image).cmdline;
    engine = "native:control";
    interface = "sd";
  }));
}

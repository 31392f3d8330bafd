# What an x86 image holds for its second boot entry, which starts the same system as Xen's dom0.
{ pkgs, installed }:
let
  xen = import ../../guests/xen/packages.nix { inherit pkgs; };
  dom0 = pkgs.program "tare-dom0" { PATH = pkgs.path [ xen.tools pkgs.shell ]; } ./dom0.sh;

  # A fixed share, since a dom0 that gives memory back to make room for a guest does so during its benchmarks.
  memory = "512M+12%";
  # After a crash, a reboot would take the run up again and crash again.
  options = "dom0_mem=${memory},max:${memory} noreboot ucode=scan com1=115200,8n1 console=com1,vga";
in
{
  units."tare-dom0.service" = {
    Unit = {
      Description = "Xen's store and consoles";
      ConditionKernelCommandLine = "tare.dom0";
      # The kernel still talks to the store while it shuts down.
      DefaultDependencies = false;
      After = "sysinit.target";
      Before = "tare-boot.service";
    };
    Service = {
      Type = "oneshot";
      RemainAfterExit = true;
      ExecStart = "${dom0}/bin/tare-dom0";
      # SSH starts after this, and must come up even if this hangs.
      TimeoutStartSec = 600;
      StandardOutput = "journal+console";
    };
  };

  links = {
    "etc/systemd/system/multi-user.target.wants/tare-dom0.service" = "/etc/systemd/system/tare-dom0.service";
    "usr/bin/boot-xen" = "${installed.bootXen}/bin/boot-xen";
    "usr/bin/xl" = "${xen.tools}/bin/xl";
  };

  bootFiles = cmdline: {
    "xen.efi" = xen.efi;
    "xen.cfg" = pkgs.file "xen.cfg" ''
      [global]
      default=tare

      [tare]
      options=${options}
      kernel=vmlinuz console=hvc0 ${cmdline} tare.dom0
      ramdisk=initrd
    '';
    "loader/entries/xen.conf" = pkgs.file "xen.conf" "title Tare under Xen\nefi /xen.efi\n";
    "loader/loader.conf" = pkgs.file "loader.conf" "default tare.conf\n";
  };
}

{ pkgs, ... }:
let
  qemu = pkgs.set "qemu-${pkgs.arch}";
  inherit (pkgs) board;

  variant = description: { disk ? "raw", emulated ? false }: {
    inherit description emulated;
    tools = qemu;
    guest = true;
    nests = true;
    needsRoot = false;
    needsPartition = disk == "partition";
    probe = if emulated then null else "kvm";
    state = "qemu";
    seconds = if emulated then 30 else 3;
    cgroups = "those of the run";
    enter = [ ];
    paths = contents:
      let guest = (import ./image { inherit pkgs; }).make { name = "guest"; inherit contents; }; in
      { inherit (guest) kernel initrd cmdline; system = guest.image; };
    run = import ./image/launcher.nix { inherit pkgs; } {
      tools = [ qemu ];
      options = [
        "--accelerator=${if emulated then "tcg" else "kvm"}"
        "--machine=${board.machine}"
        "--cpu=${if emulated then board.cpu else "host"}"
        "--disk=${if disk == "partition" then "$partition" else disk}"
        "--kernel=$kernel"
        "--initrd=$initrd"
        "--system=$system"
        "--cmdline=$cmdline"
      ];
    };
    remedy =
      if emulated then "It needs access to /dev/net/tun."
      else "It needs /dev/kvm, /dev/net/tun, and virtualization that works: on in the firmware, or nested if this is a VM. `tcg` runs the same guest emulated.";
  };
in
{
  kvm = variant "A KVM guest with the host's CPU model and all its cores, on a raw disk image" { };
  "kvm:raw" = variant "The same as kvm, named for comparing disk formats" { };
  "kvm:qcow2" = variant "A KVM guest on a qcow2 image" { disk = "qcow2"; };
  "kvm:partition" = variant "A KVM guest on the block device that --partition names, which it overwrites" { disk = "partition"; };
  tcg = variant "The same guest, emulated: not hardware performance" { emulated = true; };
}

{ pkgs, onNixos, nixosGuest, ... }:
let
  qemu = pkgs.set "qemu-${pkgs.arch}";
  inherit (pkgs) board;
  inherit (import ../nix/lib/prelude.nix) optionals;

  mechanisms = import ./image/mechanisms.nix;
  launcher = import ./image/launcher.nix { inherit pkgs; };
  passingGpus = pkgs.program "qemu" { QEMU = "${qemu}/bin/qemu"; } ./scripts/pass-gpus.sh;

  parameters = builtins.mapAttrs (name: parameter: parameter // { mechanism = mechanisms.${name} or null; }) {
    disk = {
      description = "What holds the guest's scratch disk";
      default = "raw";
      values = {
        raw.options = [ "--disk=raw" ];
        qcow2.options = [ "--disk=qcow2" ];
        partition = {
          options = [ "--disk=$partition" ];
          requires = [{ need = "setting"; name = "partition"; cause = "no block device was named for it"; remedy = "Give --partition an empty one, which it overwrites."; }];
        };
      };
    };
    cpus = {
      description = "The guest's number of CPUs";
      pattern = "[1-9][0-9]{0,2}";
      example = "2";
      options = [ "--cpus=$value" ];
      facts.cpus = "$value";
    };
    memory = {
      description = "The guest's memory, in m or g";
      pattern = import ../containers/shared/size.nix;
      format = "mebibytes";
      example = "1g";
      options = [ "--own-memory=$value" ];
      facts.guest_memory = "$value MiB";
    };
    # A guest sees only whether its disk has a write cache. QEMU refuses to start with a mode that it cannot give.
    cache = {
      description = "How the host caches the guest's scratch disk, in QEMU's words";
      values = builtins.mapAttrs (mode: seen: { options = [ "--cache=${mode}" ]; facts.guest_disk_cache = seen; }) {
        none = "write back";
        writeback = "write back";
        unsafe = "write back";
        writethrough = "write through";
        directsync = "write through";
      };
    };
    hugepages = {
      description = "Whether the guest's memory comes from the host's reserved huge pages";
      default = "off";
      values = { off = { }; on.options = [ "--hugepages=on" ]; };
    };
    warm = {
      description = "Whether the guest's memory and disk are allocated before it boots. It is on for KVM";
      values = {
        on = { options = [ "--warm=on" ]; facts.guest_warmed = "memory.*"; };
        off = { options = [ "--warm=off" ]; facts.guest_warmed = "nothing"; };
      };
    };
    pin = {
      description = "Whether each of the guest's CPUs stays on one of the host's, whose topology it is told. It is on for KVM where that can be done";
      values = {
        on = { options = [ "--pin=on" ]; facts.guest_pinned = "yes"; };
        off = { options = [ "--pin=off" ]; facts.guest_pinned = "no"; };
      };
    };
    # The launcher makes each option a variable, so it then finds the `qemu` that adds the devices.
    gpus = {
      description = "Whether it gets the GPUs that are bound to vfio-pci. Tare's guests have no driver for them";
      values = {
        none = { };
        all = {
          options = [ "--PATH=${launcher.pathWith [ passingGpus qemu ]}" "--passed=$passed_gpus" ];
          # All of the guest's memory is then locked.
          requires = [{ need = "root"; }];
          facts.guest_gpus = "[0-9a-f]{4}:.*";
        };
      };
    };
    # Unless it is set, a guest has vhost wherever the machine can give it.
    vhost = {
      description = "Whether the host's kernel carries the guest's network traffic, in place of QEMU";
      values = { on.options = [ "--vhost=on" ]; off.options = [ "--vhost=off" ]; };
    };
  };

  # /dev/kvm can open on a machine where every guest hangs, so KVM must pass a boot test.
  variant = description: { settings ? { }, emulated ? false, bootTest ? if emulated then null else "kvm" }: {
    inherit description emulated parameters settings;
    kind = "guest";
    requires = [{ need = "device"; name = "/dev/net/tun"; }]
      ++ optionals (!emulated) [{ need = "device"; name = "/dev/kvm"; }]
      ++ optionals (bootTest != null) [{ need = "boot-test"; name = bootTest; }];
    tools = qemu;
    # A NixOS guest's kernel arguments name its whole system, so a guest inside it cannot be part of that system.
    nests = !onNixos;
    state = "qemu";
    seconds = if emulated then 30 else 3;
    cgroups = "those of the run";
    enter = [ ];
    staying = [ "--stays=yes" ];
    paths = contents:
      let guest = if onNixos then nixosGuest { inherit contents; } else (import ./image { inherit pkgs; }).make { name = "guest"; inherit contents; }; in
      { inherit (guest) kernel initrd cmdline; system = guest.image; };
    run = launcher.command {
      tools = [ qemu ];
      options = [
        "--accelerator=${if emulated then "tcg" else "kvm"}"
        "--machine=${board.machine}"
        "--cpu=${if emulated then board.cpu else ""}"
        "--kernel=$kernel"
        "--initrd=$initrd"
        "--system=$system"
        "--cmdline=$cmdline"
        "$options"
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
  "kvm:qcow2" = variant "A KVM guest on a qcow2 image" { settings.disk = "qcow2"; };
  "kvm:partition" = variant "A KVM guest on the block device that --partition names, which it overwrites" { settings.disk = "partition"; };
  tcg = variant "The same guest, emulated: not hardware performance" { emulated = true; };
}

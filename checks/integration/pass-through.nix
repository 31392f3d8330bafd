# What test_gpu_guests.py boots: a small system with an IOMMU, whose only service is pass-through.sh.
lab:
let
  target = lab.hosts.x86;
  inherit (target) pkgs;
  debian = import ../../nix/os/debian { inherit pkgs; };
  runner = import ../boot/runner.nix { inherit pkgs; inherit (target) manifest parsers; } {
    platforms = [ "native" "kvm:gpus=all" "kvm+kvm" ];
    host = "x86";
    benchmarks = [ "whetstone" ];
    guest_memory = 384;
  };
  # A guest's system lacks these modules.
  vfio = pkgs.run "vfio" { inherit (debian) linux; } "mkdir $out; cp $(find $linux/lib/modules/*/kernel/drivers/vfio -name '*.ko') $out";
in
import ./one-service.nix pkgs "pass-through" { RUNNER = "${runner}/bin/runner"; VFIO = vfio; } ./pass-through.sh

# bin/emulator: a QEMU whose machine does the same in every run, whatever else the real machine is doing.
{ pkgs }:
let
  inherit (pkgs) board native;
  debians = native.set "qemu-${pkgs.arch}";

  # When KVM injects an interrupt, helper_vmrun in QEMU's target/i386/tcg/sysemu/svm_helper.c delivers it, and also
  # leaves it pending with `cs->exception_index = vector`. If a timer falls due before the guest's next exit, the guest
  # gets it again with interrupts off, and may deadlock. QEMU 10 has the same line, so that one store is taken out here.
  # By the builder's architecture: the store between its two neighbours, and the same with no-ops in its place.
  mend = {
    amd64 = { old = "4489ab80330000 89b354efffff c78384330000"; new = "4489ab80330000 909090909090 c78384330000"; };
    arm64 = { old = "011f0012 c15e03b9 02008092"; new = "011f0012 1f2003d5 02008092"; };
  };
  mended = native.run "qemu-mended" ({ inherit debians; tools = [ native.bootstrap ]; } // mend.${native.arch}) ''
    mkdir -p $out/bin
    ln -s $debians/usr/lib $debians/usr/share $out
    python3 -B ${./replace_bytes.py} $debians/bin/qemu "$old" "$new" $out/bin/qemu
  '';

  # The clock counts instructions, and skips ahead when the CPU is idle. QEMU's main thread does the skipping, and can
  # find the CPU halted before the CPU's thread has added its last instructions to the clock, which then skips too far.
  # While QEMU records a run, a lock lets only one of the two threads work at a time. The recording is of no use.
  clock = "shift=${toString board.instructionShift},sleep=off,rr=record,rrfile=/dev/null";
in
native.program "emulator" { } ([ "${if pkgs.arch == "amd64" then mended else debians}/bin/qemu" ]
  ++ [ "-nodefaults" "-no-user-config" "-display" "none" "-no-reboot" "-nic" "none" "-accel" "tcg" ]
  ++ [ "-icount" clock "-rtc" "base=2026-01-01T00:00:00,clock=vm" "-seed" "1" ] ++ board.emulatedHost)

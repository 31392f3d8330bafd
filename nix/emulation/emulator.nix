# bin/emulator: a QEMU whose machine does the same in every run, whatever else the real machine is doing.
{ pkgs }:
let
  inherit (pkgs) board native;
  qemu = import ./mended-qemu.nix { inherit pkgs; };

  # The clock counts instructions, and skips ahead when the CPU is idle. QEMU's main thread does the skipping, and can
  # find the CPU halted before the CPU's thread has added its last instructions to the clock, which then skips too far.
  # While QEMU records a run, a lock lets only one of the two threads work at a time. The recording is of no use.
  clock = "shift=${toString board.instructionShift},sleep=off,rr=record,rrfile=/dev/null";
in
native.program "emulator" { } ([ "${qemu}/bin/qemu" ]
  ++ [ "-nodefaults" "-no-user-config" "-display" "none" "-no-reboot" "-nic" "none" "-accel" "tcg" ]
  ++ [ "-icount" clock "-rtc" "base=2026-01-01T00:00:00,clock=vm" "-seed" "1" ] ++ board.emulatedHost)

# Checks that boot only a kernel and one script, on the emulated host's clock. It counts instructions, so load cannot matter.
{ pkgs, ... }:
let
  # The script `outside` calls `emulator $machine`, which runs the script `inside`.
  check = name: target: { tools ? [ ], inside, outside }:
    let
      debian = import ../../nix/os/debian { inherit (target) pkgs; };
      inherit (debian.make { inherit name; kind = "guest"; units = { }; }) kernel;
      init = target.pkgs.program "init" { PATH = pkgs.path (tools ++ [ target.pkgs.shell ]); } inside;
      initrd = pkgs.run "initrd" { closure = pkgs.closure init; tools = [ (pkgs.set "disks") ]; }
        "{ echo /nix; echo /nix/store; xargs find <$closure; } | cpio --quiet --create --format=newc >$out";
    in
    pkgs.run "${name}-${target.pkgs.arch}"
      {
        machine = [ "-m" "256" "-kernel" kernel "-initrd" initrd ];
        cmdline = "console=${target.pkgs.board.console} quiet panic=-1 rdinit=${init}/bin/init";
        tools = [ (import ../../nix/emulation/emulator.nix { inherit (target) pkgs; }) ];
      }
      outside;
in
{
  # Dhrystone's and Whetstone's time must grow with their loops.
  loops = target: check "loops" target {
    tools = [ target.benchmarks.dhrystone.tools target.benchmarks.whetstone.tools ];
    inside = ./loops.sh;
    outside = ''
      timeout 600 emulator $machine -append "$cmdline" -serial file:$out
      cat $out
      [ "$(grep -c 'in proportion' $out)" = 2 ]
    '';
  };

  clock = target: check "clock" target { inside = ./naps.sh; outside = ./clock.sh; };
}

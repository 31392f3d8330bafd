# Dhrystone's and Whetstone's time must grow with their loops. The emulated clock counts instructions, so load cannot matter.
{ pkgs, ... }:
{ benchmarks, ... }@target:
let
  debian = import ../nix/os/debian { inherit (target) pkgs; };
  inside = target.pkgs.program "init" { PATH = pkgs.path [ benchmarks.dhrystone.tools benchmarks.whetstone.tools target.pkgs.shell ]; } ./loops.sh;
  inherit (debian.make { name = "loops"; kind = "guest"; units = { }; }) kernel;
in
pkgs.run "loops-${target.pkgs.arch}"
{
  inherit kernel inside;
  inherit (target.pkgs.board) console emulatedHost;
  closure = pkgs.closure inside;
  tools = [ (pkgs.set "qemu-${target.pkgs.arch}") (pkgs.set "disks") ];
} ''
  { echo /nix; echo /nix/store; xargs find <$closure; } | cpio --quiet --create --format=newc >initrd
  timeout 600 qemu -nodefaults -no-user-config -display none -no-reboot -nic none -accel tcg $emulatedHost -m 256 \
    -kernel $kernel -initrd initrd -append "console=$console quiet panic=-1 rdinit=$inside/bin/init" -serial file:$out
  cat $out
  [ "$(grep -c 'in proportion' $out)" = 2 ]
''

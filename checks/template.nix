# The template as a user's flake: its command knows its host and study, and its benchmark runs and builds for that host.
{ pkgs, system, ... }:
let
  lib = import ../nix/lib;
  packages = ((import ../nix/template/flake.nix).outputs { tare = { inherit lib; }; }).packages.${system};
  lab = lib.mkLab { inherit system; roots = [ ../nix/template ]; };
  here = builtins.head (builtins.filter (one: one.host.arch == pkgs.arch) (builtins.attrValues lab.hosts));
in
pkgs.run "template"
{
  tools = [ packages.default (here.holding [ "syscalls" ]).runInPlace ];
  forBoard = lab.hosts.board.benchmarks.syscalls.tools;
  image = builtins.unsafeDiscardStringContext packages.image-board.drvPath;
} ''
  export HOME=$PWD
  tare run mine --host board --scale smoke --scratch . --dry-run | grep 'benchmarks: syscalls'
  run-benchmarks --scale smoke --scratch . | grep '^syscalls,calls,1/s,higher,[1-9]' >$out
''

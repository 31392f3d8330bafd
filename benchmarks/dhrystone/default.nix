{ pkgs, ... }:
let
  archive = pkgs.source "u-boot";
  # U-Boot keeps Weicker's version 2.1 as a function. It gets the C library in place of U-Boot's own header.
  source = pkgs.run "dhrystone-source" { inherit archive; tools = [ (pkgs.native.set "disks") ]; } ''
    mkdir $out; xzcat $archive | tar -x -C $out --strip-components=3 --wildcards '*/lib/dhry/dhry*'
    printf '#include <%s.h>\n' stdbool stdio string >$out/common.h
  '';
  program = pkgs.compile "dhrystone" {
    sources = [ ./main.c "${source}/dhry_1.c" "${source}/dhry_2.c" ];
    # Weicker's rules: separate compilation, and no procedure merged into another.
    flags = [ "-I${source}" "-fno-inline" "-w" ];
  };
in
{
  dhrystone = {
    description = "Dhrystone 2.1: integer work, on one core";
    tools = pkgs.madeFrom [ archive program ] program;
    command = [ "dhrystone" "$loops" ];
    metrics.dhrystones = { unit = "1/s"; better = "higher"; };
    slices = import ../short-slices.nix "dhrystone" 2000000;
    scales = {
      smoke = { seconds = 0.1; loops = 10000; };
      quick = { seconds = 1; loops = 30000000; };
      paper = { seconds = 60; loops = 2000000000; };
    };
  };
}

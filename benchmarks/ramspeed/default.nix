{ pkgs, ... }:
let
  inherit (import ../../nix/lib/prelude.nix) genAttrs;
in
{
  ramspeed = {
    description = "Reading, writing and combining blocks larger than the caches, in several processes";
    standIn = "RAMspeed 3.5.0";
    tools = pkgs.compile "ramspeed" {
      sources = [ ./ramspeed.c ];
      # One word at a time, as in RAMspeed's integer and float tests: no vectors, and no memcpy.
      flags = [ "-fno-tree-vectorize" "-fno-tree-loop-distribute-patterns" "-funroll-loops" "-pthread" ];
    };
    command = [ "ramspeed" "$processes" "$block" "$passes" ];
    memory = [ 3 "$processes" "$block" ];
    metrics = genAttrs [ "int_write" "int_read" "float_write" "float_read" "copy" "scale" "add" "triad" ] (_: { unit = "MB/s"; better = "higher"; });
    # A slice is a whole run. With one pass in place of four, the caches would add up to a tenth to the rates.
    slices = { seconds = 1.5; turns = 3; };
    scales = {
      smoke = { seconds = 0.1; processes = 2; block = 1; passes = 1; };
      quick = { seconds = 2; processes = 2; block = "$beyond_caches"; passes = 4; };
      paper = { seconds = 60; processes = 2; block = "$beyond_caches"; passes = 200; };
    };
  };
}

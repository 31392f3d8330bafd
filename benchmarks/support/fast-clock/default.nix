# The start of a command line that runs one of `tools` with its clock going $clock times as fast.
{ pkgs }:
tools:
let
  library = pkgs.compile "fast-clock" { sources = [ ./fast-clock.c ]; flags = [ "-shared" "-fPIC" ]; runtime = tools; };
in
[ "env" "LD_PRELOAD=${library}/bin/fast-clock" "TARE_CLOCK_SPEED=$clock" ]

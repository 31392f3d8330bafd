# The start of a command line that runs one of `tools` with its clock going $clock times as fast.
# It also lets the runner pause the tool, where the slices have a `pause`.
{ pkgs }:
tools:
let
  library = pkgs.compile "fast-clock" { sources = [ ./fast-clock.c ./pauses.c ./handover.c ./queues.c ./flushes.c ]; flags = [ "-shared" "-fPIC" ]; runtime = tools; };
in
[ "env" "LD_PRELOAD=${library}/bin/fast-clock" "TARE_CLOCK_SPEED=$clock" ]

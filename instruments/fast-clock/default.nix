# The start of a command line that runs one of `tools` with its clock going $clock times as fast.
# It also lets the runner pause the tool, where the slices have a `pause`.
#
# Start the slices' `command` with this, and give the speed as the parameter `clock`. The library prints that speed in a
# line `tare-clock:`, and the parser must scale its figures back by `tare_runner.parsers.clock_speed`.
#
# A tool can pause if it is one process, each of its working threads reads the clock often, and it queues no work but
# libaio's requests and data on one TCP connection. A TCP receiver cannot, since its peer would go on sending. Nor can
# dbench, whose clients would have to wait for each other. Under gVisor the library cannot see the queues.
#
# These fields of `slices` apply:
# - `pause` is the length of a turn in seconds. `directPause` replaces it where the runner can hand every platform's
#   turns over through pipes in /proc. It cannot in a guest, under gVisor or in the user's own engine.
# - With `oneCpu`, the tool runs on the machine's fastest CPU, since CPUs differ in speed.
#
# The command may set these variables:
# - TARE_PAUSE_AFTER_SYNC=1: the tool pauses after each call of sync, and nowhere else.
# - TARE_PAUSE_BY_TIMER=1: a signal also ends a direct turn. This is for one worker thread that seldom reads its clock.
# - TARE_TOUCH_PAGES=1: posix_memalign touches each page of its block, in turns. Otherwise the first tool to start gets
#   scattered pages, and writes to them a tenth slower.
# - TARE_UNTIMED_FLUSHES=1: the clock leaves out the disk's flushes in each sync. This is for a tool with one thread,
#   whose long run would hardly feel them.
# - TARE_CPU_SHARES=N: each of N threads that submit libaio's requests keeps to its own share of the CPUs. Otherwise
#   fio's two threads may wake on one.
#
# Two other kinds of tool can pause, as the files of their `kind` describe.
{ pkgs, kind ? "usual" }:
tools:
let
  sources = {
    usual = [ ./pauses.c ./handover.c ./queues.c ./flushes.c ];
    datagrams = [ ./pauses.c ./handover.c ./datagrams.c ./flushes.c ];
    long-work = [ ./long-work.c ./handover.c ];
  };
  library = pkgs.compile "fast-clock" { sources = [ ./fast-clock.c ] ++ sources.${kind}; flags = [ "-shared" "-fPIC" ]; runtime = tools; };
in
[ "env" "LD_PRELOAD=${library}/bin/fast-clock" "TARE_CLOCK_SPEED=$clock" ]

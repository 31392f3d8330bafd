{ pkgs, ... }:
let
  tools = pkgs.tools "fio" {
    packages = [ "fio" ];
    without = [ "python3" ];
    programs.fio = "usr/bin/fio";
  };

  both = name: unit: what: {
    "read_${name}" = { inherit unit; label = "Direct ${what} reads"; better = "higher"; };
    "write_${name}" = { inherit unit; label = "Direct ${what} writes"; better = "higher"; };
  };
  small = { options = [ "--bs=4k" "--iodepth=256" ]; metrics = both "iops" "IO/s"; size = "4 KiB"; };
  large = { options = [ "--bs=64k" "--iodepth=64" ]; metrics = both "bandwidth" "KiB/s"; size = "64 KiB"; };

  fio = pattern: options: [
    "fio"
    "--output-format=json"
    "--name=tare"
    "--filename=data"
    "--direct=1"
    "--ioengine=libaio"
    "--rw=${pattern}"
    "--numjobs=2"
    "--group_reporting"
    "--size=\${megabytes}M"
  ] ++ options;

  timed = [ "--runtime=$time" "$until" ];

  test = description: pattern: { options, metrics, size }: {
    inherit description tools;
    subject = "disk";
    metrics = metrics "${if pattern == "rw" then "sequential" else "random"} ${size}";
    disk = true;
    command = fio pattern (timed ++ options);
    scales = {
      smoke = { seconds = 0.5; megabytes = 2; time = 0; until = "--time_based=0"; };
      quick = { seconds = 1.5; megabytes = 32; time = 1; until = "--time_based=1"; };
      paper = { seconds = 70; megabytes = 2048; time = 60; until = "--time_based=1"; };
    };
  };

  # Threads can pause together, and only this clock can be stopped. The other two options save time in starting.
  pausing = options: import ../../instruments/fast-clock { inherit pkgs; } tools ++ [ "TARE_CPU_SHARES=2" ]
    ++ fio "randrw" ([ "--thread" "--clocksource=clock_gettime" "--disk_util=0" "--eta=never" ] ++ options);
  # Only the first test has these. The others gain nothing by them.
  slices = {
    seconds = 0.4;
    turns = 1;
    fixed = "time";
    # A turn must fill the queue. In 2 ms it does not, and an overlay then seems to cost 3% that a whole run does not pay.
    pause = 0.016;
    prepare = [ (pausing [ "--create_only=1" ]) ];
    command = pausing (timed ++ small.options);
    parameters = { time = 3; clock = 10; };
  };
in
# LSBS's eight figures.
{
  fio = test "Random 4 KiB reads and writes with direct I/O" "randrw" small // { inherit slices; };
  fio-sequential = test "Sequential 4 KiB reads and writes with direct I/O" "rw" small;
  fio-bandwidth = test "Random 64 KiB reads and writes with direct I/O" "randrw" large;
  fio-sequential-bandwidth = test "Sequential 64 KiB reads and writes with direct I/O" "rw" large;
}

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
  small = { options = [ "--bs=4k" "--iodepth=256" ]; metrics = both "iops" "IO/s"; size = "4 KiB"; megabytes = 16; };
  large = { options = [ "--bs=64k" "--iodepth=64" ]; metrics = both "bandwidth" "KiB/s"; size = "64 KiB"; megabytes = 32; };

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

  # With the fast clock, these spare fio a third of a second of starting. They change no I/O.
  quickStart = [ "--thread" "--clocksource=clock_gettime" "--disk_util=0" "--eta=never" ];

  test = description: pattern: { options, metrics, size, megabytes }: {
    inherit description tools;
    subject = "disk";
    metrics = metrics "${if pattern == "rw" then "sequential" else "random"} ${size}";
    disk = true;
    command = fio pattern ([ "--runtime=$time" "$until" ] ++ options);
    # The first slice lays the file out, before fio's clock starts. With a command to prepare, the file is kept.
    slices = {
      seconds = 0.55;
      turns = 8;
      prepare = [ [ "true" ] ];
      command = import ../support/fast-clock { inherit pkgs; } tools ++ fio pattern (options ++ quickStart ++ [ "--io_size=\${work}M" ]);
      parameters = { work = megabytes; clock = 20; };
    };
    scales = {
      smoke = { seconds = 0.5; megabytes = 2; time = 0; until = "--time_based=0"; };
      quick = { seconds = 1.5; megabytes = 32; time = 1; until = "--time_based=1"; };
      paper = { seconds = 70; megabytes = 2048; time = 60; until = "--time_based=1"; };
    };
  };
in
# LSBS's eight figures.
{
  fio = test "Random 4 KiB reads and writes with direct I/O" "randrw" small;
  fio-sequential = test "Sequential 4 KiB reads and writes with direct I/O" "rw" small;
  fio-bandwidth = test "Random 64 KiB reads and writes with direct I/O" "randrw" large;
  fio-sequential-bandwidth = test "Sequential 64 KiB reads and writes with direct I/O" "rw" large;
}

{ pkgs, ... }:
let
  tools = pkgs.tools "sysbench" {
    packages = [ "sysbench" ];
    programs.sysbench = "usr/bin/sysbench";
  };

  rate = label: unit: {
    inherit label unit;
    better = "higher";
  };

  # A limit of 0 is no limit: smoke does fixed work, the others run for a fixed time.
  scaled = events: own: {
    smoke = { seconds = 0.1; time = 0; inherit events; } // own.smoke or { };
    quick = { seconds = 1.2; time = 1; events = 0; } // own.quick or { };
    paper = { seconds = 60; time = 60; events = 0; } // own.paper or { };
  };

  sysbench = options: [ "sysbench" "--threads=1" "--rand-seed=1" "--time=$time" "--events=$events" ] ++ options;

  # The fast clock gives the total time one more digit. The parser says why a slice is scored by that time.
  sliced = seconds: turns: command: parameters: {
    inherit seconds turns;
    command = import ../support/fast-clock { inherit pkgs; } tools ++ command;
    parameters = { time = 0; clock = 10; } // parameters;
  };

  fileio = description: label: fsync: events:
    let
      files = [ "fileio" "--file-num=4" "--file-total-size=\${megabytes}M" ];
    in
    rec {
      inherit description tools;
      subject = "disk";
      disk = true;
      slices = sliced 0.25 14 command { inherit events; };
      prepare = [ ([ "sysbench" ] ++ files ++ [ "prepare" ]) ];
      command = sysbench (files ++ [ "--file-test-mode=rndrw" "--file-fsync-freq=0" "--file-fsync-end=off" "--file-fsync-all=${fsync}" "run" ]);
      # There are always three reads to two writes.
      metrics.writes = rate label "1/s";
      scales = scaled 200 {
        smoke.megabytes = 2;
        quick.megabytes = 32;
        paper.megabytes = 2048;
      };
    };
in
{
  sysbench-cpu = rec {
    inherit tools;
    description = "Finding primes, on one core";
    command = sysbench [ "cpu" "run" ];
    subject = "CPU";
    slices = sliced 0.15 10 command { events = 25; };
    metrics.events = rate "Finding primes" "1/s";
    scales = scaled 20 { };
  };

  sysbench-memory = rec {
    inherit tools;
    description = "Sequential writes to a block of memory, on one core";
    command = sysbench [ "memory" "--memory-block-size=\${block}M" "--memory-total-size=\${total}M" "run" ];
    memory = [ "$block" ];
    subject = "memory";
    slices = sliced 0.45 5 command { total = 256; };
    metrics.bandwidth = rate "Writing to memory" "MiB/s";
    # Beyond smoke, the block is larger than the caches of the papers' machines.
    scales = scaled 0 {
      smoke = { block = 1; total = 8; };
      quick = { block = 128; total = 0; };
      paper = { block = 512; total = 0; };
    };
  };

  sysbench-fileio = fileio "Random 16 KiB reads and writes through the page cache, with no fsync" "Cached reads and writes" "off" 4000;
  sysbench-fsync = fileio "Random 16 KiB reads and writes, with an fsync after each write" "Writes with fsync" "on" 100;
}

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

  # sysbench counts `time` in whole seconds, and the fast clock makes each a tenth of a real one.
  sliced = command: own: {
    fixed = "time";
    pause = 0.004;
    directPause = 0.001;
    command = import ../../instruments/fast-clock { inherit pkgs; } tools ++ command;
    parameters.clock = 10;
  } // own;

  fileio = description: label: fsync: ownSlices:
    let
      files = [ "fileio" "--file-num=4" "--file-total-size=\${megabytes}M" ];
    in
    rec {
      inherit description tools;
      subject = "disk";
      disk = true;
      slices = sliced command ownSlices;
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
    slices = sliced command { seconds = 0.12; turns = 1; oneCpu = true; };
    metrics.events = rate "Finding primes" "1/s";
    scales = scaled 20 { };
  };

  sysbench-memory = rec {
    inherit tools;
    description = "Sequential writes to a block of memory, on one core";
    command = sysbench [ "memory" "--memory-block-size=\${block}M" "--memory-total-size=\${total}M" "run" ];
    memory = [ "$block" ];
    subject = "memory";
    # It reads its clock only once in each pass over the block, and not while it first fills the block.
    slices = sliced ([ "TARE_PAUSE_BY_TIMER=1" "TARE_TOUCH_PAGES=1" ] ++ command) { seconds = 0.35; turns = 1; oneCpu = true; parameters = { clock = 10; time = 2; }; };
    metrics.bandwidth = rate "Writing to memory" "MiB/s";
    # Beyond smoke, the block is larger than the caches of the papers' machines.
    scales = scaled 0 {
      smoke = { block = 1; total = 8; };
      quick = { block = 128; total = 0; };
      paper = { block = 512; total = 0; };
    };
  };

  # Its files fit in a large CPU cache, from which the other platforms' files would push them at every pause. With turns
  # of 1 ms it scores 71% of a whole run, and with 16 ms 89%. So a turn is longer than a slice, and only sets the CPU.
  sysbench-fileio = fileio "Random 16 KiB reads and writes through the page cache, with no fsync" "Cached reads and writes" "off"
    { seconds = 0.44; turns = 4; oneCpu = true; pause = 0.2; directPause = 0.2; };
  # To share a CPU with the disk's interrupts changes how long a write waits, so here the kernel chooses the CPU.
  sysbench-fsync = fileio "Random 16 KiB reads and writes, with an fsync after each write" "Writes with fsync" "on" { seconds = 0.22; turns = 2; };
}

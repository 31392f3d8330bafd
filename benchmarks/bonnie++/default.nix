{ pkgs, ... }:
let
  tools = pkgs.tools "bonnie" {
    packages = [ "bonnie++" ];
    programs."bonnie++" = "usr/sbin/bonnie++";
  };
  # -n counts in 1024s, and -f leaves out the byte-at-a-time tests. Bonnie++ will not guess a user for root.
  inFolder = folder: [ "bonnie++" "-q" "-f" "-d" folder "-m" "tare" "-z" "1" "-u" "$uid:$gid" "-r" "0" "-s" "$megabytes" "-n" "$files" ];

  rate = label: unit: {
    inherit label unit;
    better = "higher";
  };

  # Bonnie++ gives no score for a phase under half a second, so the number of files has to suit the machine.
  short = { seconds = 5; megabytes = 0; files = 24; grow = "files"; metrics = [ "seq_create" "ran_create" ]; };
in
{
  "bonnie++" = {
    description = "Creating empty files; at paper scale also deleting them, and block output and input";
    subject = "disk";
    inherit tools;
    command = inFolder ".";
    disk = true;
    # Here it is the clock that suits the machine, so that a slice can be as few files as Bonnie++ allows.
    slices = {
      seconds = 0.85;
      turns = 12;
      pause = 0.01;
      oneCpu = true;
      prepare = [ (import ../../instruments/fresh-folder { inherit pkgs; }) ];
      # Each phase ends with a sync. If it paused before that, its writes would go on in another platform's turn.
      # The sync waits for a few flushes however few the files are. A long run hardly feels them, but on most disks
      # they would take longer than a slice's files, so they are not timed.
      command = import ../../instruments/fast-clock { inherit pkgs; } tools ++ [ "TARE_PAUSE_AFTER_SYNC=1" "TARE_UNTIMED_FLUSHES=1" ] ++ inFolder "fresh";
      parameters = { files = 1; clock = 32; grow = "clock"; };
    };
    metrics = {
      put_block = rate "Writing blocks" "KiB/s";
      get_block = rate "Reading blocks" "KiB/s";
      seq_create = rate "Creating files" "1/s";
      seq_del = rate "Deleting files" "1/s";
      ran_create = rate "Creating files in random order" "1/s";
      ran_del = rate "Deleting files in random order" "1/s";
    };
    scales = {
      smoke = short;
      quick = short;
      paper = {
        seconds = 600;
        # Bonnie++'s own default, which defeats the page cache.
        megabytes = "$twice_memory";
        files = 512;
      };
    };
  };
}

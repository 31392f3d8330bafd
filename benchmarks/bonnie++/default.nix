{ pkgs, ... }:
let
  rate = unit: {
    inherit unit;
    better = "higher";
  };

  # Bonnie++ gives no score for a phase under half a second, so the number of files has to suit the machine.
  short = { seconds = 5; megabytes = 0; files = 24; grow = "files"; metrics = [ "seq_create" "ran_create" ]; };
in
{
  "bonnie++" = {
    description = "Creating empty files; at paper scale also deleting them, and block output and input";
    tools = pkgs.tools "bonnie" {
      packages = [ "bonnie++" ];
      programs."bonnie++" = "usr/sbin/bonnie++";
    };
    disk = true;
    # -n counts in 1024s, and -f leaves out the byte-at-a-time tests. Bonnie++ will not guess a user for root.
    command = [ "bonnie++" "-q" "-f" "-d" "." "-m" "tare" "-z" "1" "-u" "$uid:$gid" "-r" "0" "-s" "$megabytes" "-n" "$files" ];
    metrics = {
      put_block = rate "KiB/s";
      get_block = rate "KiB/s";
      seq_create = rate "1/s";
      seq_del = rate "1/s";
      ran_create = rate "1/s";
      ran_del = rate "1/s";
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

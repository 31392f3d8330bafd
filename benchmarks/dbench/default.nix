{ pkgs
, host
, ...
}:
let
  tools = pkgs.tools "dbench" {
    packages = [ "dbench" ];
    programs.dbench = "usr/bin/dbench";
    keep = [ "usr/share/dbench/client.txt" ];
  };
  inFolder = folder: [ "dbench" "-c" "${tools}/usr/share/dbench/client.txt" "-D" folder "-t" "$time" "$clients" ];
in
{
  dbench = {
    inherit tools;
    command = inFolder ".";
    description = "A file server's recorded workload";
    disk = true;
    subject = "disk";
    # The recording begins with far more writes than the rest has, so a slice must go well past its beginning.
    slices = {
      seconds = 0.35;
      turns = 1;
      fixed = "time";
      # At this rate it gets some 8,000 lines in. A disk whose fsync takes over 2 ms or so holds it back.
      least.throughput = 250;
      prepare = [ (import ../../instruments/fresh-folder { inherit pkgs; }) ];
      command = import ../../instruments/fast-clock { inherit pkgs; } tools ++ inFolder "fresh";
      parameters = { time = 6; clock = 20; };
    };
    metrics.throughput = {
      label = "File server workload";
      unit = "MB/s";
      better = "higher";
    };
    # Its score covers the whole seconds before the last, so one second scores nothing.
    scales = {
      smoke = {
        seconds = 2;
        time = 2;
        clients = 1;
      };
      quick = {
        seconds = 2;
        time = 2;
        clients = 2;
      };
      # It warms up for a fifth of the time.
      paper = {
        seconds = 720;
        time = 600;
        clients = import ../jobs.nix host;
      };
    };
  };
}

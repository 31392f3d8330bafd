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
in
{
  dbench = {
    inherit tools;
    description = "A file server's recorded workload";
    disk = true;
    command = [ "dbench" "-c" "${tools}/usr/share/dbench/client.txt" "-D" "." "-t" "$time" "$clients" ];
    metrics.throughput = {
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
        clients = host.jobs;
      };
    };
  };
}

{ pkgs, ... }: {
  sqlite = {
    description = "Adding up each caller's costs in a database of phone calls, with a scan for each";
    tools = pkgs.tools "sqlite" {
      packages = [ "sqlite3" ];
      programs.sqlite3 = "usr/bin/sqlite3";
    };
    disk = true;
    prepare = [ [ "sqlite3" "-bail" "calls.db" ".parameter set :calls $calls" ".parameter set :callers $callers" ".read ${./generate.sql}" ] ];
    command = [ "sqlite3" "-bail" "-readonly" "calls.db" ".read ${./query.sql}" ];
    metrics.time = { unit = "s"; better = "lower"; };
    slices = {
      seconds = 2;
      turns = 8;
      # The shell times only what it reads from its input or a file. short-slices.nix has the reason for the sleep.
      command = [ "sh" "-c" "sleep 0.005; echo \"$$0\" | sqlite3 -bail -readonly calls.db" (builtins.readFile ./slice.sql) ];
      parameters.parts = 8;
    };
    # Beyond smoke, the database has LSBS's 45 MB.
    scales = {
      smoke = { seconds = 0.1; megabytes = 1; calls = 4000; callers = 20; };
      quick = { seconds = 3; megabytes = 48; calls = 1660000; callers = 16; };
      paper = { seconds = 400; megabytes = 48; calls = 1660000; callers = 5000; };
    };
  };
}

{ pkgs, ... }:
let
  python = pkgs.set "python-runner";
in
{
  rest = {
    description = "A REST server makes a random file, and a client across the boundary fetches it";
    tools = pkgs.madeFrom [ python ] (pkgs.program "rest" { } [ "${python}/bin/python3" "-IB" "${./rest.py}" ]);
    large = true;
    disk = true;
    peer = { command = [ "rest" "client" ]; ready = "waiting for servers"; };
    command = [ "rest" "server" "$peer" "$megabytes" "$requests" ];
    # A slice is a whole run. With one request in each, Docker seemed 7% slower than in whole runs.
    slices = { seconds = 4; turns = 5; };
    metrics.time = { unit = "s"; better = "lower"; };
    scales = {
      smoke = { seconds = 0.5; megabytes = 1; requests = 1; };
      quick = { seconds = 2; megabytes = 70; requests = 3; };
      paper = { seconds = 15; megabytes = 70; requests = 20; };
    };
  };
}

# The services of a Compose file as a benchmark: their start-up and memory, or a load generator's figures.
# The runner describes the services, so that another file needs no build.
{ pkgs, start, restoreRun }:
{ generator }:
let
  inherit (import ../services { inherit pkgs; }) control make;
  PATH = pkgs.path [ pkgs.shell ];

  service = pkgs.program "compose-service" { inherit PATH; CONTROL = control; START = start; RESTORE_RUN = toString restoreRun; } ./service.sh;
  supervisor = (import ../applications { inherit pkgs; }).supervisor "compose"
    {
      folder = ./supervisor;
      main = "compose.py";
      environment.TARE_TOOLS = pkgs.path (map pkgs.set [ "namespaces" "unpacking" "nft" ]);
    } [ ];
  supervise = verb: [ "compose" "${service}/bin/compose-service" verb "$launcher" ];
  ask = verb: [ "${pkgs.program "compose-control" { inherit PATH; } ./control.sh}/bin/compose-control" verb ];
in
{ tools = supervisor; } // (
  if generator == null
  then { command = supervise "measure"; application = { devices = [ ]; splits = [ "1" ]; }; }
  else make (generator // { start = supervise "serve"; watch = ask "watch"; stop = ask "stop"; })
)

# The services of a Compose file as a benchmark: their start-up and memory, or a load generator's figures.
{ pkgs, inImage }:
{ services, generator }:
let
  inherit (import ../services { inherit pkgs; }) control make;
  PATH = pkgs.path [ pkgs.shell ];

  service = pkgs.program "compose-service"
    { inherit PATH; CONTROL = control; START = toString (inImage "command" [ ]); HEALTH = toString (inImage "health" [ ]); }
    ./service.sh;
  supervisor = (import ../applications { inherit pkgs; }).supervisor "compose" "/compose.py" [ ];
  supervise = verb: [ "compose" "${service}/bin/compose-service" (builtins.toFile "services.json" (builtins.toJSON services)) verb "$launcher" ];
  ask = verb: [ "${pkgs.program "compose-control" { inherit PATH; } ./control.sh}/bin/compose-control" verb ];
in
{ tools = supervisor; } // (
  if generator == null
  then { command = supervise "measure"; application = { devices = [ ]; splits = [ "1" ]; }; }
  else make (generator // { start = supervise "serve"; watch = ask "watch"; stop = ask "stop"; })
)

# A network benchmark's `published` form, in which the two ends change places: the server runs inside the platform,
# and the peer connects to it through the published port.
{ pkgs }:
let
  program = "${pkgs.compile "call-back" { sources = [ ./call-back.c ]; }}/bin/call-back";
in
# `server` prints `ready` once it listens on the port. In the arguments of `client`, CALLER is the platform's address.
  # The peer takes requests on `requestPort`, which no other benchmark may use.
{ server, ready, client, arguments, requestPort }: {
  peer = { command = [ program "answer" (toString requestPort) client ]; ready = "answering"; };
  command = [ program "ask" "$peer" (toString requestPort) ready ] ++ arguments ++ [ "--" ] ++ server;
}

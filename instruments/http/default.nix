# Tare's own HTTP load. None of the generators that Debian has times a request from when it should have been sent.
{ pkgs }:
pkgs.compile "http-load" {
  sources = [ ./http-load.c ];
  packages = [ "libhttp-parser-dev" ];
  flags = [ "-I${builtins.path { name = "include"; path = ./.; filter = path: _: builtins.match ".*[.]h" path != null; }}" "-lhttp_parser" ];
}

# The entry point of a container with `tty=on`.
{ pkgs }:
pkgs.compile "tare-terminal" { sources = [ ./terminal.c ]; }

{ pkgs }:
pkgs.compile "tare-repeat" { sources = [ ./repeat.c ]; flags = [ "-I${../descendants}" ]; }

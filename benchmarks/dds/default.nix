{ applications, ... }:
let
  program = applications.dds "dds-echo" { source = ./echo.c; };
  sizes = { "1kB" = 1; "8kB" = 8; "64kB" = 64; "512kB" = 512; "2MB" = 2048; "8MB" = 8192; };
  part = name: arguments: { inherit name; ready = "ready"; command = [ "${program}/bin/dds-echo" ] ++ arguments; };
  apart = [ [ "pong" ] [ "ping" ] ];
in
{
  dds = applications.make
    {
      name = "dds";
      programs = [ program ];
      parts = [ (part "pong" [ ]) (part "ping" ([ "$count" ] ++ map toString (builtins.sort builtins.lessThan (builtins.attrValues sizes)))) ];
      splits = { "1" = [ [ "pong" "ping" ] ]; "2" = apart; many = apart; };
      steps = [ [ "start" "run" ] [ "finish" "ping" ] ];
    } // {
    description = "Cyclone DDS round trips between two processes, from 1 kB to 8 MB";
    metrics = builtins.listToAttrs (map (size: { name = "rtt_${size}"; value = { unit = "ms"; better = "lower"; }; }) (builtins.attrNames sizes));
    # Above 64 kB there are fewer than `count`, in proportion, and at least three.
    scales = {
      smoke = { seconds = 1; count = 5; };
      quick = { seconds = 3; count = 1000; };
      paper = { seconds = 60; count = 20000; };
    };
  };
}

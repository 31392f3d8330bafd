{ applications, ... }:
let
  program = applications.dds "dds-echo" { source = ./echo.c; };
  sizes = [ 1 8 64 512 2048 8192 ];
  metrics = map (kib: if kib < 1024 then "rtt_${toString kib}kB" else "rtt_${toString (kib / 1024)}MB") sizes;
  part = name: arguments: { inherit name; ready = "ready"; command = [ "${program}/bin/dds-echo" ] ++ arguments; };
  apart = [ [ "pong" ] [ "ping" ] ];
in
{
  dds = applications.make
    {
      name = "dds";
      programs = [ program ];
      parts = [ (part "pong" [ ]) (part "ping" ([ "$count" ] ++ map toString sizes)) ];
      splits = { "1" = [ [ "pong" "ping" ] ]; "2" = apart; many = apart; };
      steps = [ [ "start" "run" ] [ "finish" "ping" ] ];
    } // {
    description = "Cyclone DDS round trips between two processes, from 1 kB to 8 MB";
    metrics = (import ../../nix/lib/prelude.nix).genAttrs metrics (_: { unit = "ms"; better = "lower"; });
    # Above 64 kB there are fewer than `count`, in proportion, and at least three.
    scales = {
      smoke = { seconds = 1; count = 5; inherit metrics; };
      quick = { seconds = 3; count = 1000; inherit metrics; };
      paper = { seconds = 60; count = 20000; inherit metrics; };
    };
  };
}

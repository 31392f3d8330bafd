{ applications, ... }:
let
  inherit (import ../../nix/lib/prelude.nix) mergeAll;
  program = applications.dds "apriltag-pipeline" {
    source = ./pipeline.c;
    library = { package = "libapriltag3"; headers = "libapriltag-dev"; file = "libapriltag.so.3"; };
  };
  part = name: arguments: { inherit name; ready = "ready"; command = [ "${program}/bin/apriltag-pipeline" ] ++ arguments; };
  apart = [ [ "detector" ] [ "camera" ] ];
  lower = unit: { inherit unit; better = "lower"; };
  common = rate: { "latency_${rate}" = lower "ms"; "jitter_${rate}" = lower "ms"; "cpu_${rate}" = lower "% of a core"; };
in
{
  apriltag = applications.make
    {
      name = "apriltag";
      programs = [ program ];
      parts = [ (part "detector" [ ]) (part "camera" [ "$milliseconds" ]) ];
      splits = { "1" = [ [ "detector" "camera" ] ]; "2" = apart; many = apart; };
      steps = [ [ "start" "run" ] [ "finish" "camera" ] ];
    } // {
    description = "Finding AprilTags in 0.92 MB camera frames sent over DDS, at 10, 30 and 60 a second and flat out";
    standIn = "ros2_benchmark's AprilTag graph";
    metrics = common "flat_out" // { fps_flat_out = { unit = "frames/s"; better = "higher"; }; }
      // mergeAll (map (rate: common rate // { "delivered_${rate}" = { unit = "%"; better = "higher"; }; }) [ "10" "30" "60" ]);
    # `milliseconds` is for each rate.
    scales = {
      smoke = { seconds = 3; milliseconds = 500; };
      quick = { seconds = 7; milliseconds = 1500; };
      paper = { seconds = 245; milliseconds = 60000; };
    };
  };
}

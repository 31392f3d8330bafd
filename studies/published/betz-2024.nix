# From the text of the results section. Its tables were not to hand.
let
  inherit (import ./claims.nix) claim differing faster withCgroups within;
  inherit (import ./figures.nix) column longer row shorter table;
  one = hardware: column hardware "One container" [ "docker" ];
  many = hardware: column hardware "Several containers" [ "docker@many" ];
  either = hardware: column hardware "Containers" [ "docker" "docker@many" ];

in
{
  citation = "Betz et al.: arXiv 2404.12683 (2024), section V";
  hardware = {
    x86 = { host = "x86"; description = "Their x86 platform"; };
    aarch64 = { host = "aarch64"; description = "Their aarch64 platform"; };
  };
  figures = builtins.concatLists [
    (table "Section V-A, on Table IV" [ (either "x86") (either "aarch64") ] [
      (row "dds" [ "rtt_1kB" ] [ (map shorter [ 8 10 ]) (shorter 15) ])
      (row "dds" [ "rtt_64kB" ] (map shorter [ 8 18 ]))
    ])
    (table "Section V-B, on Table V" [ (one "x86") (many "x86") (one "aarch64") (many "aarch64") ] [
      (row "apriltag" [ "jitter_10" ] (map shorter [ 10.3 8.1 30.1 31.4 ]))
      (row "apriltag" [ "jitter_60" ] (map shorter [ 6.2 3.1 ] ++ [ null null ]))
    ])
    (table "Section V-C, on Table VI" [ (one "x86") (many "x86") (one "aarch64") (many "aarch64") ] [
      (row "driving-stack" [ "latency" ] [ null (shorter 8.1) null (shorter 5.6) ])
      (row "driving-stack-loaded" [ "latency_p99" ] [ (shorter 41.7) null null null ])
      (row "driving-stack-loaded" [ "latency_max" ] [ (143794 / 553.79) null null null ])
      (row "driving-stack" [ "idle" ] [ (shorter 5.9) null (shorter 13.3) (longer 4.5) ])
      (row "driving-stack" [ "communication" ] [ (shorter 61.2) null (shorter 22.0) null ])
    ])
  ];

  claims =
    let
      # With the bridge in their way, several containers would be compared with loopback on more than their isolation.
      several = "docker:network=host@many";
      gain = engine: published: withCgroups (faster engine "native" published);
      stack = metric: [ "driving-stack-loaded" metric ];
    in
    [
      (claim "Section V-A" "DDS is quicker in a container, at 1 kB" [ "dds" "rtt_1kB" ] (gain "docker" "109 to 118%"))
      (claim "Section V-A" "DDS is quicker between containers, at 1 kB" [ "dds" "rtt_1kB" ] (gain several "109 to 118%"))
      (claim "Section V-A" "DDS is quicker in a container, at 64 kB" [ "dds" "rtt_64kB" ] (gain "docker" "109 to 122%"))
      (claim "Section V-B" "A container changes the camera pipeline's latency by under 5%" [ "apriltag" "latency_10" ] (withCgroups (within 5 "docker" "native" "within 4.6%")))
      (claim "Section V-B" "A container lessens its jitter at 10 frames a second" [ "apriltag" "jitter_10" ] (gain "docker" "111 to 143%"))
      (claim "Section V-C" "Several containers shorten the mean latency" (stack "latency") (gain several "106 to 109%"))
      (claim "Section V-C" "A container shortens the latency's 99th percentile" (stack "latency_p99") (gain "docker" "172%"))
      (claim "Section V-C" "A container shortens the longest latency" (stack "latency_max") (gain "docker" "260%"))
      (claim "Section V-C" "A container shortens the time in communication" (stack "communication") (gain "docker" "128 to 258%"))
      (claim "Section V-C" "A container halves the use of memory" [ "driving-stack" "memory" ]
        (differing "it is a figure of Autoware's own processes, and the stand-in's memory is fixed" (faster "docker" "native" "almost 200%")))
      (claim "Section V-C" "Several containers ramp up faster" [ "driving-stack" "start_first" ]
        (differing "it is a figure of ROS's launcher, and the stand-in has none" (faster several "native@many" "358 to 463%")))
    ];

  other = [
    { source = "Section V-C"; what = "Kurtosis of the end-to-end latency on x86"; unit = ""; values = { "Bare metal" = 19.94; "One container" = 0.35; }; }
    { source = "Section V-C"; what = "Memory in use on x86, about"; unit = "GB"; values = { "Bare metal" = 10; Containers = 5; }; }
    { source = "Section V-C"; what = "End-to-end latency on x86"; unit = "ms"; values = { "Bare metal" = 194.67; "Several containers" = 178.73; }; }
    { source = "Section V-C"; what = "Ramp-up on x86"; unit = "s"; values = { "Bare metal" = 13.6; "One container" = 14.4; "Several containers" = 3.8; }; }
    { source = "Section V-C"; what = "Ramp-up on aarch64"; unit = "s"; values = { "Bare metal" = 21.3; "One container" = 23.1; "Several containers" = 4.6; }; }
  ];
}

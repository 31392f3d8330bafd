# From the text of the results section. Its tables were not to hand.
let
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
      (row "driving-stack" [ "idle" ] [ (shorter 5.9) null (shorter 13.3) (longer 4.5) ])
      (row "driving-stack" [ "communication" ] [ (shorter 61.2) null (shorter 22.0) null ])
    ])
  ];
  other = [
    { source = "Section V-C"; what = "End-to-end latency on x86"; unit = "ms"; values = { "Bare metal" = 194.67; "Several containers" = 178.73; }; }
    { source = "Section V-C"; what = "Ramp-up on x86"; unit = "s"; values = { "Bare metal" = 13.6; "One container" = 14.4; "Several containers" = 3.8; }; }
    { source = "Section V-C"; what = "Ramp-up on aarch64"; unit = "s"; values = { "Bare metal" = 21.3; "One container" = 23.1; "Several containers" = 4.6; }; }
  ];
}

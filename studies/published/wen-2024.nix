# Most of this paper's results are plots with no numbers. These are the ones in its Table III and its text.
let
  inherit (import ./claims.nix) claim onRealLink ratioOf slower within;
  inherit (import ./figures.nix) column longer row table;
  kvm = hardware: column hardware "KVM on a partition" [ "kvm" "kvm:partition" ];
  everywhere = column "All three";
  layered = everywhere "Podman and Docker" [ "podman" "docker" ];
  stacked = everywhere "Containers in KVM" [ "kvm+podman" "kvm+docker" "kvm+nspawn" ];
  starts = hardware: [ (column hardware "k3s with 17 containers" [ "kubernetes@17" ]) (kvm hardware) (column hardware "Docker" [ "docker" ]) ];
in
{
  citation = "Wen et al.: Virtualization & Microservice Architecture for Software-Defined Vehicles (2024)";
  hardware = {
    Embedded = { host = "rpi4"; description = "Raspberry Pi 4B, SATA SSD"; };
    AVA = { host = "aarch64"; description = "Ampere Altra Q32-17, NVMe SSD"; };
    Workstation = { host = "x86"; description = "Core i9-12900K, NVMe SSD"; };
    "All three" = { host = null; description = "Raspberry Pi 4B, Ampere Altra Q32-17 and Core i9-12900K"; };
  };
  figures = builtins.concatLists [
    # Our copy has lost the other cells. Its 97.31 is AVA's, since the other two machines are those of 2023.
    (table "Table III" [ (kvm "AVA") (kvm "Workstation") ] [
      (row "iperf3-send" [ "received" ] [ 97.31 97.13 ])
      (row "iperf3-receive" [ "received" ] [ null 99.68 ])
    ])
    (table "Section IV-B" [ stacked ] [ (row "kernel-build" [ "kernels" ] [ [ 90 100 ] ]) ])
    (table "Section IV-C" [ (column "Embedded" "Containers in KVM" stacked.platforms) ] [ (row "ramspeed" [ "int_read" "float_read" ] [ 90 ]) ])
    (table "Section IV-D" [ (everywhere "Each container engine" [ "podman" "docker" "nspawn" ]) ] [
      (row "iperf3-send" [ "received" ] [ 100 ])
      (row "iperf3-receive" [ "received" ] [ 100 ])
    ])
    (table "Section IV-E" [ layered (everywhere "systemd-nspawn" [ "nspawn" ]) (kvm "All three") ] [
      (row "dbench" [ "throughput" ] [ [ 85 94 ] 99 65 ])
      (row "bonnie++" [ "seq_create" "ran_create" ] [ 60 null [ 90 95 ] ])
      (row "bonnie++" [ "put_block" "get_block" ] [ null null [ 90 95 ] ])
    ])
    (table "Section VI" (starts "Workstation" ++ starts "AVA") [
      (row "driving-stack" [ "total_first" ] (map longer [ (-18) 10 22 8 23 33 ]))
    ])
  ];

  claims = import ./wen-claims.nix { cpu = "Section IV-B"; memory = "Section IV-C"; network = "Section IV-D"; disk = "Section IV-E"; formats = "Figure 2"; start = "Sections V-C and VI"; } ++ [
    (claim "Section IV-B" "Docker in KVM compiles a kernel slower than bare metal" [ "kernel-build" "kernels" ] (slower "kvm+docker" "native" "down to 90%"))
    (claim "Section IV-C" "Docker in KVM loses memory bandwidth" [ "ramspeed" "int_read" "float_read" ] (slower "kvm+docker" "native" "about 90%"))
    (claim "Section IV-D" "Docker adds nothing to KVM's cost for TCP" [ "iperf3-send" "received" ] (onRealLink (within 5 "kvm+docker" "kvm" "100%")))
    (claim "Section IV-E" "Docker in KVM loses over 40% in dbench" [ "dbench" "throughput" ] (ratioOf "kvm+docker" "native" // { published = "below 60%"; high = 60; }))
  ];

  # They found 17 containers best on their machines, and say that the number must be found by experiment.
  sweep = { benchmark = "driving-stack"; metrics = [ "total_first" ]; platforms = [ "docker" "kubernetes" ]; containers = [ "1" "5" "10" "17" "26" ]; };

  other = [
    { source = "Section V-B"; what = "Autoware's mean use of CPU on amd64, against bare metal"; unit = "% more"; values = { KVM = 23; "Containers, at most" = -3; "Containers, at least" = -10; }; }
    { source = "Section V-B"; what = "Autoware's mean use of memory on arm64, against bare metal"; unit = "% more"; values = { Docker = 20; KVM = 10; }; }
  ];
}

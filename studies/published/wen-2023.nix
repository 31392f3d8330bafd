let
  inherit (import ./claims.nix) claim slower;
  inherit (import ./figures.nix) column longer row table;
  machines = [ "Embedded" "Desktop" "Workstation" ];
  kvm = hardware: column hardware "KVM on a partition" [ "kvm" "kvm:partition" ];
  engines = builtins.concatMap
    (hardware: [ (column hardware "Podman" [ "podman" ]) (column hardware "Docker" [ "docker" ]) (column hardware "systemd-nspawn" [ "nspawn" ]) (kvm hardware) ])
    machines;
  everywhere = theirs: platforms: column "All three" theirs platforms;
in
{
  citation = "Wen, Rickert, Pan, Lin and Knoll: Bare-Metal vs. Hypervisors and Containers (IEEE IV 2023)";
  hardware = {
    Embedded = { host = "rpi4"; description = "Raspberry Pi 4B, 4 GB, SATA SSD"; };
    Desktop = { host = "x86"; description = "Core i5-6500, 8 GB, NVMe SSD"; };
    Workstation = { host = "x86"; description = "Core i9-12900K, 32 GB, NVMe SSD"; };
    "All three" = { host = null; description = "Raspberry Pi 4B, Core i5-6500 and Core i9-12900K"; };
  };
  figures = builtins.concatLists [
    (table "Table III" engines [
      (row "dhrystone" [ "dhrystones" ] [ 99.77 99.74 99.76 93.72 99.58 96.97 97.10 99.24 99.19 96.28 97.20 99.61 ])
      (row "whetstone" [ "mwips" ] [ 100.63 100.00 100.00 99.38 100.00 100.00 100.00 100.00 100.00 100.00 100.00 99.26 ])
      (row "kernel-build" [ "kernels" ] [ 99.25 90.67 91.42 89.55 99.49 96.81 96.41 93.96 99.66 97.73 97.35 94.12 ])
    ])
    (table "Table IV" engines [
      (row "ramspeed" [ "int_write" ] [ 99.32 99.73 99.92 97.10 99.52 99.85 99.57 97.70 99.96 99.95 99.69 97.69 ])
      (row "ramspeed" [ "int_read" ] [ 99.67 99.86 99.97 86.50 99.90 99.48 99.67 93.86 98.68 99.93 99.30 94.65 ])
      (row "ramspeed" [ "float_write" ] [ 99.61 99.99 99.97 97.33 99.63 99.55 99.43 97.74 99.70 99.29 99.43 98.88 ])
      (row "ramspeed" [ "float_read" ] [ 99.84 99.62 99.62 88.90 99.90 99.62 99.24 95.94 99.79 99.41 99.85 96.72 ])
    ])
    # The paper does not say whether files were created and deleted in sequence or at random.
    (table "Table V" engines [
      (row "bonnie++" [ "put_block" ] [ 85.85 85.85 96.23 92.45 89.62 88.08 96.73 95.58 89.14 87.29 96.94 94.76 ])
      (row "bonnie++" [ "get_block" ] [ 89.34 90.07 100.00 96.69 90.22 90.80 97.44 96.86 90.95 89.27 99.61 95.55 ])
      (row "bonnie++" [ "seq_create" "ran_create" ] [ 62.72 59.21 97.04 90.59 65.71 63.40 94.63 93.73 67.18 63.08 96.42 90.27 ])
      (row "bonnie++" [ "seq_del" "ran_del" ] [ 88.27 84.79 97.71 66.66 76.76 71.80 98.82 63.01 76.13 72.02 97.47 64.32 ])
    ])
    (table "Table VI" (map kvm machines) [
      (row "iperf3-send" [ "received" ] [ 96.67 95.31 97.13 ])
      (row "iperf3-receive" [ "received" ] [ 94.47 98.72 99.68 ])
    ])
    (table "Section III-D" [ (everywhere "Each container engine" [ "podman" "docker" "nspawn" ]) ] [
      (row "iperf3-send" [ "received" ] [ 100 ])
      (row "iperf3-receive" [ "received" ] [ 100 ])
    ])
    (table "Section III-E" [ (everywhere "Podman and Docker" [ "podman" "docker" ]) (everywhere "systemd-nspawn" [ "nspawn" ]) (kvm "All three") ] [
      (row "dbench" [ "throughput" ] [ [ 85 94 ] 99 65 ])
    ])
    (table "Table VIII" [ (kvm "Workstation") ] [
      (row "driving-stack" [ "total_first" ] [ (longer 10.81) ])
      (row "driving-stack" [ "total_rerun" ] [ (longer 11.16) ])
    ])
    # 6.9 s against 7.318 s.
    (table "Section IV-B" [ (column "Workstation" "k3s with ten containers" [ "kubernetes@10" ]) ] [ (row "driving-stack" [ "total_first" ] [ (731.8 / 6.9) ]) ])
  ];

  claims = import ./wen-claims.nix
    {
      cpu = "Table III";
      memory = "Table IV";
      network = "Section III-D";
      disk = "Section III-E, Table V";
      formats = "Figure 2";
      start = "Section IV-B";
    } ++ [
    (claim "Table VIII" "Its pods start slower in KVM than outside" [ "driving-stack" "total_first" ] (slower "kvm+kubernetes@10" "kubernetes:own@10" "91%"))
  ];

  # Figures that are no percentage of native.
  other = [
    { source = "Section III-B"; what = "kcbench on bare metal"; unit = "kernels/h"; values = { Embedded = 2.68; Desktop = 17.58; Workstation = 122.38; }; }
    { source = "Table VIII"; what = "Autoware's first start in KVM, against the same engine outside"; unit = "% slower"; values = { k3s = 9.59; Docker = 19.08; }; }
    { source = "Table VIII"; what = "Autoware's later starts in KVM, against the same engine outside"; unit = "% slower"; values = { k3s = 11.52; Docker = 7.71; }; }
  ];
}

let
  inherit (import ./claims.nix) claim differing faster onRealLink slower within;
  inherit (import ./figures.nix) column row table;
  # Each range covers a whole category, from the worst machine to the best, on the category's best platform.
  cpu = [ [ 28 86 ] [ 28 108 ] ];
  memory = [ [ 61 91 ] [ 51 139 ] ];
  storage = [ [ 64 118 ] [ 93 197 ] ];
  network = [ [ 95 112 ] [ 90 103 ] ];

  means = source: names: rows: map
    (what: {
      inherit source what;
      unit = "as printed";
      values = builtins.listToAttrs (builtins.genList (n: { name = builtins.elemAt names n; value = builtins.elemAt rows.${what} n; }) (builtins.length names));
    })
    (builtins.attrNames rows);
in
{
  citation = "The Linux Servers Benchmarking System study (LSBS)";
  hardware."Three servers" = { host = "x86"; description = "Core i7-4790K, two Xeon E5-2630 v3, and Ryzen 7 3700X; SATA SSDs, 10 Gbit/s"; };
  figures = table "Table 7"
    [
      (column "Three servers" "The better container runtime, over the category" [ "docker" "kubernetes" ])
      (column "Three servers" "The best of four hypervisors, over the category" [ "kvm" ])
    ]
    [
      (row "hpcc" [ "HPL_Tflops" "SingleDGEMM_Gflops" ] cpu)
      (row "hpcc" [ "SingleRandomAccess_GUPs" "SingleSTREAM_Copy" ] memory)
      (row "fio" [ "read_iops" "write_iops" ] storage)
      (row "fio-sequential" [ "read_iops" "write_iops" ] storage)
      (row "fio-bandwidth" [ "read_bandwidth" "write_bandwidth" ] storage)
      (row "fio-sequential-bandwidth" [ "read_bandwidth" "write_bandwidth" ] storage)
      (row "iperf3-send" [ "received" ] network)
      (row "iperf3-receive" [ "received" ] network)
      (row "iperf3-udp" [ "received" ] network)
      (row "blender" [ "time" ] [ [ 96 105 ] [ 105 112 ] ])
      (row "gan" [ "time" ] [ [ 96 110 ] [ 93 100 ] ])
      (row "sqlite" [ "time" ] [ [ 101 117 ] [ 69 96 ] ])
      (row "rest" [ "time" ] [ [ 107 130 ] [ 90 93 ] ])
    ];

  claims =
    let
      hpl = [ "hpcc" "HPL_Tflops" ];
      applications = { blender = "Blender"; gan = "deep learning"; };
      multiply = within 10 [ "kvm+docker" "native" ] [ "kvm" "docker" ];
    in
    builtins.concatMap
      (name: [
        (claim "Table 7" "Docker changes ${applications.${name}} by under 10%" [ name "time" ] (within 10 "docker" "native" "96 to 110%"))
        (claim "Table 7" "A VM changes ${applications.${name}} by under 15%" [ name "time" ] (within 15 "kvm" "native" "93 to 112%"))
      ])
      (builtins.attrNames applications) ++ [
      (claim "Table 7" "HPL is slower in a container" hpl (slower "docker" "native" "28 to 86%"))
      (claim "Table 7" "Memory is slower in a container" [ "hpcc" "SingleRandomAccess_GUPs" "SingleSTREAM_Copy" ] (slower "docker" "native" "61 to 91%"))
      (claim "Table 7" "The REST server is faster in a container" [ "rest" "time" ] (faster "docker" "native" "107 to 130%"))
      (claim "Table 7" "The REST server is slower in a VM" [ "rest" "time" ] (slower "kvm" "native" "90 to 93%"))
      (claim "Table 7" "The database is slower in a VM" [ "sqlite" "time" ] (slower "kvm" "native" "69 to 96%"))
      (claim "Table 7" "A container changes TCP by under 15%" [ "iperf3-send" "received" ] (onRealLink (within 15 "docker" "native" "95 to 112%")))
      (claim "Section 3" "A container adds to the time of a ping" [ "ping" "rtt_avg" ] (slower "docker" "native" "0.1 ms more"))
      (claim "Section 3" "A VM adds to the time of a ping" [ "ping" "rtt_avg" ] (slower "kvm" "native" "0.1 ms more"))
      (claim "Section 3" "A VM's random I/O is faster than bare metal's" [ "fio" "read_iops" "write_iops" ]
        (differing "they attribute it to the hypervisor's cache, and Tare's guest has none" (faster "kvm" "native" "up to 197%")))
      (claim "Figure 4" "The losses of layers multiply, for HPL" hpl (multiply "a plot"))
    ];

  other = means "Table 5" [ "Proxmox" "VMware" "Hyper-V" "XCP-ng" ]
    {
      CPU = [ 0.0119 0.0112 0.0107 0.0063 ];
      Memory = [ 9.62 9.87 10.82 6.71 ];
      Storage = [ 35332 26894 29827 36454 ];
      Network = [ 167.43 150.31 159.83 163.42 ];
      Blender = [ 36.33 42.25 44.33 41.50 ];
      "Deep learning" = [ 203.19 200.75 394.69 189.00 ];
      Database = [ 609 645 587 605 ];
      "REST server" = [ 16.5 15.5 13.5 13.0 ];
    } ++ means "Table 6" [ "Docker" "containerd" ] {
    CPU = [ 0.0097 0.0098 ];
    Memory = [ 7.67 7.66 ];
    Storage = [ 38096 34592 ];
    Network = [ 149.11 152.84 ];
    Blender = [ 39.33 39.00 ];
    "Deep learning" = [ 158.83 162.00 ];
    Database = [ 773.33 584.33 ];
    "REST server" = [ 11.33 11.33 ];
  };
}

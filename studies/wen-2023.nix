{
  description = "Wen et al. 2023: CPU, memory, network and disk under three container engines and KVM";
  paper = import ./published/wen-2023.nix;
  benchmarks = [ "dhrystone" "whetstone" "kernel-build" "ramspeed" "iperf3-send" "iperf3-receive" "dbench" "bonnie++" "sysbench-fileio" "sysbench-fsync" ];
  # The three guests are the comparison of disk formats. `kvm` is on a raw image.
  platforms = [ "native" "native:control" "podman" "docker" "nspawn" "kvm" "kvm:qcow2" "kvm:partition" ];
  scale = "quick";
  rounds = 5;
}

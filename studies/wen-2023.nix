{
  description = "Wen et al. 2023: CPU, memory, network, disk and a driving stack's start, in containers and KVM";
  paper = import ./published/wen-2023.nix;
  benchmarks = [ "dhrystone" "whetstone" "kernel-build" "ramspeed" "iperf3-send" "iperf3-receive" "dbench" "bonnie++" "sysbench-fileio" "sysbench-fsync" "driving-stack" ];
  # The three guests are the comparison of disk formats. `kvm` is on a raw image, and the partition has a native of its own.
  platforms = [ "native" "native:control" "podman" "docker" "nspawn" "kvm" "kvm:qcow2" "kvm:partition" "native:partition" ]
    # For the driving stack. Docker's split is for those with no cluster.
    ++ [ "kvm+docker" "docker@10" "kubernetes" "kubernetes@10" "native@10" "kvm@10" ]
    # The node in a guest is Tare's own, so that is its control.
    ++ [ "kvm+kubernetes@10" "kubernetes:own@10" ];
  scale = "quick";
  rounds = 5;
  budget = 1200;
}

{
  description = "Small fixed work on each kind of engine. The flake's checks run it in QEMU";
  benchmarks = [ "sysbench-cpu" "dhrystone" "whetstone" "sysbench-memory" "ramspeed" "cyclictest" "sysbench-fsync" "sqlite" "iperf3-send" "ping" "startup" ];
  platforms = [ "native" "podman" "docker" "docker:cpus=0.5:memory=256m" "nspawn" "kvm" ];
  scale = "smoke";
  rounds = 1;
}

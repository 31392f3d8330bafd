{
  description = "CPU, memory, disk, network and start-up under each container engine, in minutes";
  benchmarks = [ "sysbench-cpu" "sysbench-memory" "sysbench-fileio" "sysbench-fsync" "bonnie++" "dbench" "fio" "iperf3-send" "iperf3-receive" "iperf3-udp" "ping" "startup" ];
  platforms = [ "native" "native:control" "podman" "podman:rootless" "docker" "nspawn" ];
  scale = "quick";
  rounds = 4;
  budget = 420;
}

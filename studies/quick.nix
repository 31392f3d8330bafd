{
  description = "CPU, memory, disk, network and start-up under each container engine, in minutes";
  # On ext4 with no journal, making a file is slow for some seconds after Bonnie++ has deleted many. So dbench comes first.
  benchmarks = [ "sysbench-cpu" "sysbench-memory" "sysbench-fsync" "sysbench-fileio" "dbench" "fio" "bonnie++" "iperf3-send" "iperf3-receive" "iperf3-udp" "ping" "startup" ];
  platforms = [ "native" "native:control" "podman" "podman:rootless" "docker" "nspawn" ];
  scale = "quick";
  rounds = 4;
  budget = 390;
}

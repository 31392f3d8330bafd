{
  description = "What a container's own layer costs, against a volume";
  benchmarks = [ "bonnie++" "dbench" "sysbench-fileio" "sysbench-fsync" ];
  platforms = [ "native" "native:control" "podman" "podman:volume" "docker" "docker:volume" "nspawn" ];
  scale = "quick";
  rounds = 8;
}

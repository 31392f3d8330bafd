{
  description = "What the default seccomp filters cost";
  benchmarks = [ "sysbench-cpu" "sysbench-memory" "sysbench-fileio" ];
  platforms = [ "native" "native:control" "podman" "podman:unconfined" "docker" "docker:unconfined" ];
  scale = "quick";
  rounds = 8;
}

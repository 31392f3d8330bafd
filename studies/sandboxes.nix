{
  description = "Every container engine and sandbox, on the work where they differ";
  benchmarks = [ "system-calls" "process-creation" "context-switches" "tcp-latency" "layer-read" "copy-up" "idle-memory" ];
  platforms = [ "native" "native:control" "bubblewrap" "nspawn" "lxc" "podman" "podman:rootless" "podman:rootless:network=pasta" "docker" "gvisor" ];
  scale = "quick";
  rounds = 4;
}

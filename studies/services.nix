{
  description = "Redis, nginx and PostgreSQL under load from outside: throughput, tail latency and start-up";
  benchmarks = [ "redis" "nginx" "postgresql" "redis-startup" ];
  platforms = [ "native" "native:control" "nspawn" "podman" "podman:rootless" "docker" "docker:network=host" ];
  scale = "quick";
  rounds = 5;
}

{
  description = "How well each platform protects its workload from a neighbour that takes CPU, memory, disk or network";
  # Throughput, tail latency, wake-up latency and missed deadlines.
  benchmarks = [ "redis" "nginx" "cyclictest" "driving-stack-deadlines" ];
  parameters.nginx.rate = 2000;
  neighbour = [ "cpu" "memory" "disk" "network" ];
  platforms = [ "native" "docker" ];
  scale = "quick";
  rounds = 3;
  atPaperScale.rounds = 10;
}

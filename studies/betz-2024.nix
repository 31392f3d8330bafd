{
  description = "Betz et al. 2024: DDS, a camera pipeline and a driving stack in no, one and many containers";
  paper = import ./published/betz-2024.nix;
  benchmarks = [ "dds" "dds-shared-memory" "apriltag" "driving-stack" "driving-stack-loaded" ];
  platforms = [ "native" "native:control" "docker" "docker@many" "docker:network=host@many" "native@many" ];
  scale = "quick";
  rounds = 5;
  budget = 1200;
  atPaperScale.rounds = 10;
}

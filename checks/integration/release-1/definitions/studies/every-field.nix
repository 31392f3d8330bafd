{
  description = "A study with every field";
  benchmarks = [ "old-local" ];
  platforms = [ "native" "old-container" ];
  scale = "smoke";
  rounds = 2;
  margin = 5;
  atPaperScale = { rounds = 7; parameters.old-local.score = 9; };
  dom0_cpus = 1;
  guest_cpus = 1;
  paper = {
    citation = "A paper";
    hardware.Board = { description = "Its board"; host = "every-field"; };
    figures = [
      { source = "Table I"; hardware = "Board"; platform = "old-container"; benchmark = "old-local"; metric = "score"; low = 99; high = 101; theirs = "Box"; }
    ];
    other = [ ];
  };
}

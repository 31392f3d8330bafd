{ pkgs, ... }:
let
  tools = pkgs.compile "processes" { sources = [ ./processes.c ]; };

  # `count` is the work of one slice, which takes some 10 ms natively. A whole run does fifty times as much.
  test = name: description: label: count: {
    inherit description tools;
    command = [ "processes" name "$count" ];
    subject = "processes";
    slices = { seconds = 0.3; turns = 20; parameters = { inherit count; }; };
    metrics.rate = { inherit label; unit = "1/s"; better = "higher"; };
    scales = {
      smoke = { seconds = 0.1; count = count / 10; };
      quick = { seconds = 1; count = 50 * count; };
      paper = { seconds = 20; count = 1000 * count; };
    };
  };
in
{
  system-calls = test "call" "getppid, the cheapest system call" "System calls" 20000;
  process-creation = test "spawn" "Forking, running a program that ends at once, and waiting for it" "Creating processes" 20;
  context-switches = test "switch" "Two processes on one CPU that wake each other through pipes" "Context switches" 2000;
}

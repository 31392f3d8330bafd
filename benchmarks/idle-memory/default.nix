{ pkgs, ... }:
let
  memory = label: { inherit label; unit = "MiB"; better = "lower"; };
in
{
  idle-memory = {
    description = "The memory that each idle instance holds, with its engine's helpers, when 1, 10 and 50 are up";
    tools = pkgs.madeFrom [ ] (pkgs.program "idle-memory" { } ./idle-memory.sh);
    outside = true;
    instances = true;
    command = [ "idle-memory" "$launch_idle" "$client" "$most" ];
    subject = "memory";
    metrics = {
      at_1 = memory "Memory of one idle instance";
      at_10 = memory "Memory of each of 10 idle instances";
      at_50 = memory "Memory of each of 50 idle instances";
    };
    scales = {
      smoke = { seconds = 1; most = 1; metrics = [ "at_1" ]; };
      quick = { seconds = 15; most = 50; };
      paper = { seconds = 15; most = 50; };
    };
  };
}

{ pkgs, ... }:
let
  latency = rank: { label = "Wake-up latency, ${rank}"; unit = "us"; better = "lower"; };
in
{
  cyclictest = {
    description = "How late a real-time thread wakes from a timer";
    tools = pkgs.tools "cyclictest" {
      packages = [ "rt-tests" ];
      without = [ "python3" ];
      programs.cyclictest = "usr/bin/cyclictest";
    };
    needsRoot = true;
    # It would otherwise turn off the CPU's sleep states, which only native may do. Its text has a line a microsecond.
    command = [
      "sh"
      "-c"
      "cyclictest --default-system --quiet --priority=80 --interval=$interval --loops=$loops --histogram=$longest --json=result >/dev/null && cat result"
    ];
    metrics = { mean = latency "mean"; p99 = latency "99th percentile"; max = latency "longest"; };
    scales = {
      smoke = { seconds = 0.1; loops = 20; interval = 1000; longest = 20000; };
      quick = { seconds = 2; loops = 2000; interval = 1000; longest = 200000; };
      paper = { seconds = 300; loops = 300000; interval = 1000; longest = 200000; };
    };
  };
}

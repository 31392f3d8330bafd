{ pkgs, ... }: {
  startup = {
    description = "Starting the platform, running `true` and stopping it, timed from outside";
    tools = pkgs.tools "hyperfine" {
      packages = [ "hyperfine" ];
      programs.hyperfine = "usr/bin/hyperfine";
    };
    outside = true;
    command = [ "hyperfine" "--shell=none" "--style=none" "--export-json=/dev/stdout" "--warmup=$warmup" "--runs=$runs" "$launch" ];
    subject = "start-up";
    # It has no slices. With one launch in each turn, rootless Podman seems a fifth quicker than with several in a row.
    metrics.mean = {
      label = "Starting and stopping";
      unit = "s";
      better = "lower";
      # Natively `true` takes under a millisecond, and the noise in that would be all of a ratio's interval.
      byDifference = true;
    };
    scales = {
      smoke = {
        seconds = 0.5;
        warmup = 0;
        runs = 1;
      };
      quick = {
        seconds = 0.7;
        warmup = 1;
        runs = 2;
      };
      paper = {
        seconds = 10;
        warmup = 3;
        runs = 30;
      };
    };
  };
}

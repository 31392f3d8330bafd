{ pkgs, ... }: {
  ping = {
    description = "Round trips to a peer";
    tools = pkgs.tools "ping" {
      packages = [ "iputils-ping" ];
      programs.ping = "usr/bin/ping";
    };
    # The peer's kernel answers, so there is no command.
    peer = { };
    # The first packet waits for ARP.
    prepare = [ [ "ping" "-n" "-c" "1" "-W" "5" "$peer" ] ];
    command = [ "${pkgs.program "hold-output" { } ./hold-output.sh}/bin/hold-output" "ping" "-n" "-W" "5" "-c" "$count" "-i" "$interval" "$peer" ];
    subject = "network";
    # It has no slices. The first packets of each run are slow, so slices of four read a quarter too long, even with
    # the very first weighted as in a whole run. A flood keeps the caches warm, and measures something else.
    # Pauses between the replies of one run keep the figure, but its interval is no narrower for them.
    metrics.rtt_avg = {
      label = "Round trip";
      unit = "ms";
      better = "lower";
    };
    scales = {
      smoke = {
        seconds = 0.1;
        count = 5;
        interval = "0.01";
      };
      quick = {
        seconds = 0.5;
        count = 30;
        interval = "0.01";
      };
      paper = {
        seconds = 3;
        count = 4;
        interval = "1";
      };
    };
  };
}

{ pkgs, ... }:
let
  tools = pkgs.tools "iperf3" {
    packages = [ "iperf3" ];
    programs.iperf3 = "usr/bin/iperf3";
  };

  client = options: [ "iperf3" "--json" "--client=$peer" "--connect-timeout=5000" "--interval=0" "$length" "--omit=$omit" ] ++ options;
  # The default datagram follows the path's MTU, which differs between platforms.
  udp = rate: [ "--udp" "--bitrate=${rate}" "--length=1448" ];

  transfer = bytes: { seconds = 0.15; turns = 16; parameters.length = "--bytes=${bytes}"; };
  # A quarter of a second, which is long beside what the queues hold. By the true clock, it also offers 10 Gbit/s.
  burst = {
    seconds = 0.3;
    turns = 1;
    fixed = "time";
    command = import ../support/fast-clock { inherit pkgs; } tools ++ client (udp "2500M");
    parameters = { time = 1; clock = 4; };
  };

  test = description: label: slices: options: {
    inherit description tools;
    subject = "network";
    # Version 3.18 cannot time a short transfer, as below.
    slices = pkgs.byEra { debian-12 = slices; debian-13 = null; };
    peer = {
      command = [ "iperf3" "--server" "--interval=0" "--forceflush" ];
      ready = "Server listening";
    };
    command = client options;
    metrics.received = {
      inherit label;
      unit = "bit/s";
      better = "higher";
    };
    scales = {
      smoke = pkgs.byEra {
        debian-12 = { seconds = 0.2; length = "--bytes=8M"; omit = 0; };
        # 3.18 sees that its bytes have gone only when an interval ends, and its rate counts the wait:
        # https://github.com/esnet/iperf/issues/1768
        debian-13 = { seconds = 1; length = "--time=1"; omit = 0; };
      };
      quick = {
        seconds = 1;
        time = 1;
        length = "--time=$time";
        omit = 0;
      };
      paper = {
        seconds = 180;
        time = 170;
        length = "--time=$time";
        omit = 10;
      };
    };
  };
in
{
  # Through slirp4netns a new connection often stalls for 0.2 s, which would weigh too much in a shorter slice.
  iperf3-send = test "TCP from the platform to a peer" "Sending over TCP" (transfer "512M") [ ];
  iperf3-receive = test "TCP from a peer to the platform" "Receiving over TCP" (transfer "32M") [ "--reverse" ];
  iperf3-udp = test "UDP offered at 10 Gbit/s, as the peer received it" "Sending over UDP" burst (udp "10G");
}

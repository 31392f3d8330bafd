{ pkgs, ... }:
let
  tools = pkgs.tools "iperf3" {
    packages = [ "iperf3" ];
    programs.iperf3 = "usr/bin/iperf3";
  };

  server = { command = [ "iperf3" "--server" "--interval=0" "--forceflush" ]; ready = "Server listening"; };
  arguments = [ "--json" "--connect-timeout=5000" "--interval=0" "$length" "--omit=$omit" ];
  client = options: [ "iperf3" "--client=$peer" ] ++ arguments ++ options;

  # The client is then at the peer, so --reverse has the opposite meaning.
  published = options: {
    published = import ../../instruments/call-back { inherit pkgs; } {
      inherit (server) ready;
      server = server.command;
      client = "${tools}/bin/iperf3";
      arguments = [ "--client" "CALLER" ] ++ arguments ++ options;
      requestPort = 5301;
    };
  };
  # The default datagram follows the path's MTU, which differs between platforms.
  udp = [ "--udp" "--bitrate=10G" "--length=1448" ];

  # A slice is as long as a whole run. Through slirp4netns or pasta a connection stalls, and a shorter one would differ.
  sending = {
    seconds = 1;
    turns = 1;
    fixed = "time";
    pause = 0.004;
    command = import ../../instruments/fast-clock { inherit pkgs; } tools ++ client [ ];
    parameters.clock = 1;
  };
  # Through slirp4netns a short burst reads a fifth too high, so this too is as long as a whole run.
  sendingDatagrams = sending // {
    pause = 0.016;
    command = import ../../instruments/fast-clock { inherit pkgs; kind = "datagrams"; } tools ++ client udp;
  };
  # Only a sender can pause. If the receiver did, the peer would go on to fill the queues.
  receiving = { seconds = 0.5; turns = 20; parameters.length = "--bytes=64M"; };

  test = description: label: slices: options: {
    inherit description tools;
    subject = "network";
    # Version 3.18 cannot time a short transfer, as below.
    slices = pkgs.byEra { debian-12 = slices; debian-13 = null; };
    peer = server;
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
  iperf3-send = test "TCP from the platform to a peer" "Sending over TCP" sending [ ] // published [ "--reverse" ];
  iperf3-receive = test "TCP from a peer to the platform" "Receiving over TCP" receiving [ "--reverse" ] // published [ ];
  iperf3-udp = test "UDP offered at 10 Gbit/s, as the peer received it" "Sending over UDP" sendingDatagrams udp;
}

{ pkgs, ... }:
let
  tools = pkgs.compile "tcp-latency" { sources = [ ./tcp-latency.c ]; };
  server = port: { command = [ "tcp-latency" "serve" port ]; ready = "listening"; };
  publishedPort = toString (import ../../instruments/call-back/port.nix);
  latency = label: { inherit label; unit = "us"; better = "lower"; };
in
{
  tcp-latency = {
    description = "Requests of 64 bytes over one TCP connection, each sent when the last is answered";
    inherit tools;
    peer = server "5202";
    command = [ "tcp-latency" "ask" "$peer" "5202" "$requests" ];
    published = import ../../instruments/call-back { inherit pkgs; } {
      inherit (server publishedPort) ready;
      server = (server publishedPort).command;
      client = "${tools}/bin/tcp-latency";
      arguments = [ "ask" "CALLER" publishedPort "$requests" ];
      requestPort = 5302;
    };
    subject = "network";
    # It has no slices, since the percentiles of slices do not add up to those of the whole.
    metrics = {
      p50 = latency "TCP request, median";
      p99 = latency "TCP request, 99th percentile";
      p999 = latency "TCP request, 99.9th percentile";
    };
    scales = {
      smoke = { seconds = 0.1; requests = 100; metrics = [ "p50" ]; };
      quick = { seconds = 1; requests = 20000; };
      paper = { seconds = 30; requests = 1000000; };
    };
  };
}

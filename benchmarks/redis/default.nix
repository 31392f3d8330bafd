{ pkgs, services, ... }:
let
  tools = pkgs.tools "redis" {
    packages = [ "redis-tools" ];
    # One program is both the server and its checker, and goes by the name that it is called.
    programs = { redis-server = "usr/bin/redis-check-rdb"; redis-benchmark = "usr/bin/redis-benchmark"; redis-cli = "usr/bin/redis-cli"; };
  };
  server = [ "${tools}/bin/redis-server" "--protected-mode" "no" "--save" "" ];
  load = line: [ "${pkgs.shell}/bin/sh" "-c" "exec ${tools}/bin/${line}" "load" ];
  target = ''-h "$TARE_HOST" -p "$TARE_PORT"'';
in
{
  redis = services.make
    {
      inherit server;
      port = 6379;
      requestPort = 5311;
      load = [ "${pkgs.program "load-redis" { PATH = pkgs.path [ tools services.pacedLoad pkgs.shell ]; } ./load.sh}/bin/load-redis" ];
      # The warm-up also fills the keys.
      warmUp = [ "set" "$keys" ];
      arguments = [ "get" "$requests" "$rate" "$time" ];
    } // {
    inherit tools;
    description = "Redis answers GET for 10 connections of redis-benchmark, or at a given rate";
    large = true;
    metrics = { throughput = { label = "Requests"; unit = "1/s"; better = "higher"; }; } // services.latencies "Latency";
    # With a rate, `time` takes the place of `requests`.
    scales = {
      smoke = { seconds = 0.5; keys = 100; requests = 1000; rate = 0; time = 1; };
      quick = { seconds = 2; keys = 30000; requests = 100000; rate = 0; time = 2; };
      paper = { seconds = 40; keys = 100000; requests = 3000000; rate = 0; time = 30; };
    };
  };

  redis-startup = services.startUp (services.make { inherit server; port = 6379; requestPort = 5312; load = load "redis-cli ${target} ping"; }) // {
    inherit tools;
    description = "From launching the platform until Redis in it has answered its first request";
    large = true;
    subject = "start-up";
    metrics.first_answer = { label = "Until Redis first answers"; unit = "s"; better = "lower"; };
    scales = { smoke.seconds = 1; quick.seconds = 1; paper.seconds = 1; };
  };
}

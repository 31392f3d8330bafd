# A service: a server that runs inside the platform, and a load generator that runs outside it, at the peer.
{ pkgs }:
let
  callBack = "${pkgs.compile "call-back" { sources = [ ../call-back/call-back.c ]; }}/bin/call-back";
  control = "${pkgs.compile "service" { sources = [ ./service.c ./keeper.c ]; flags = [ "-I${../descendants}" ]; }}/bin/service";
  stopwatch = "${pkgs.compile "stopwatch" { sources = [ ../stopwatch/stopwatch.c ]; }}/bin/stopwatch";
in
rec {
  inherit control;

  # For the scripts of load generators.
  tools = pkgs.program "count-latencies" { } ./count-latencies.sh;
  pacedLoad = pkgs.program "paced-load" { HTTP_LOAD = "${import ../http { inherit pkgs; }}/bin/http-load"; } ./paced-load.sh;

  # The fields of a benchmark.
  #   server, port   the command that listens, and where
  #   load           the generator's command. It finds the server by TARE_HOST and TARE_PORT, and is given `arguments`
  #   warmUp         the arguments of a first run that is not scored, or null for none
  #   requestPort    where the peer is asked to run it. No other benchmark may use this one
  #   enterPeer      the start of a command line that leads to the generator's root
  #   start, watch, stop   commands in place of those for one `server`. `watch` is given the command that asks for a load
  make =
    { server ? null
    , port
    , load
    , arguments ? [ ]
    , warmUp ? arguments
    , requestPort
    , readyWithin ? 60
    , enterPeer ? [ ]
    , start ? [ control "start" (toString port) (toString readyWithin) ] ++ server
    , watch ? [ control "watch" (toString port) ]
    , stop ? [ control "stop" ]
    }:
    let
      generator = pkgs.program "generator" { TARE_PORT = toString port; RUN = "${pkgs.program "load" { } ([ stopwatch ] ++ load)}/bin/load"; CONTROL = control; } ./generator.sh;
      ask = words: watch ++ [ callBack "ask" "$peer" (toString requestPort) "-" "CALLER" ] ++ words;
    in
    {
      inherit port;
      peer = { command = enterPeer ++ [ callBack "answer" (toString requestPort) "${generator}/bin/generator" ]; ready = "answering"; };
      prepare = [ start ] ++ (if warmUp == null then [ ] else [ (ask warmUp) ]);
      command = ask arguments;
      finish = [ stop ];
    };

  # The same service, timed from outside: from launching the platform until the generator has had its answer.
  startUp = service:
    let
      inherit (import ../../nix/lib/prelude.nix) commandLine;
      steps = "${commandLine (builtins.head service.prepare)} && ${commandLine service.command}; ${control} stop";
    in
    {
      inherit (service) port peer;
      outside = true;
      command = [ control "time" "${pkgs.shell}/bin/sh" "$launch_shell" steps ];
    };

  latencies = what: builtins.mapAttrs (_: rank: { label = "${what}, ${rank}"; unit = "ms"; better = "lower"; }) {
    p50 = "median";
    p99 = "99th percentile";
    p999 = "99.9th percentile";
  };
}

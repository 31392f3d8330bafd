{ applications, ... }:
let
  inherit (builtins) concatMap elem elemAt filter genList length;
  inherit (import ../../nix/lib/prelude.nix) genAttrs;
  stack = fromTOML (builtins.readFile ./stack.toml);
  program = applications.dds "driving-nodes" { source = ./nodes.c; };

  processes = concatMap (module: map (one: one // { module = module.name; }) module.processes) stack.module;
  names = map (one: one.name);
  chain = genList (index: elemAt stack.chain index // { inherit index; }) (length stack.chain);
  nodesBefore = index: builtins.foldl' builtins.add 0 (genList (n: (elemAt processes n).nodes) index);

  part = index:
    let
      process = elemAt processes index;
      stages = map (one: toString [ one.index (one.period or 0) one.work one.kib ]) (filter (one: one.process == process.name) chain);
    in
    {
      inherit (process) name module;
      ready = "ready";
      command = [ "${program}/bin/driving-nodes" (toString [ (nodesBefore index) process.nodes (length chain) (nodesBefore (length processes)) "$load" "$nodes" ]) ] ++ stages;
    };

  ofModules = some: names (filter (one: elem one.module some) processes);
  alone = one: elem one.name stack.splits.seventeen || elem one.module stack.splits.seventeen;
  byModule = some: filter (group: group != [ ]) (map (module: names (filter (one: one.module == module) some)) (names stack.module));
  splits = {
    "1" = [ (names processes) ];
    "5" = map ofModules stack.splits.five;
    "10" = byModule processes;
    "17" = byModule (filter (one: !alone one) processes) ++ map (one: [ one.name ]) (filter alone processes);
    "26" = map (one: [ one.name ]) processes;
    many = byModule processes;
  };

  lower = unit: _: { inherit unit; better = "lower"; };
  piece = unit: _: lower unit null // { part = true; };
  ofBoth = concatMap (name: [ "${name}_first" "${name}_rerun" ]);
  startParts = ofBoth ([ "launch" "start" ] ++ names stack.module);
  latencyParts = [ "idle" "communication" "computation" ];
  # In the order in which they are shown.
  metrics = ofBoth [ "total" ] ++ [ "latency" ] ++ latencyParts ++ [ "latency_p99" "latency_max" "delivered" "cpu" "memory" "recovery" ] ++ startParts;
  underLoad = [ "latency" "latency_p99" "latency_max" "delivered" ] ++ latencyParts ++ [ "cpu" ];
  # A machine on which DDS's discovery never ends can be given fewer. The chain always runs, and so does the whole load.
  nodes = nodesBefore (length processes);
  flowing = times: [ "hear" "command-gate" "chain " times ];

  # `steps` come while the stack runs, and before it is watched.
  stackWith = steps: stackThat ([ [ "evict" ] [ "start" "first" ] [ "stop" ] [ "start" "rerun" ] ] ++ steps ++ watched ++ [ [ "restart" "location" ] (flowing 6) ]);
  watched = [ (flowing 3) [ "watch" "$time" ] ];
  stackThat = steps: applications.make
    {
      name = "driving-stack";
      programs = [ program ];
      inherit splits steps;
      # As `ros2 launch` starts them, and as several containers do.
      together = true;
      parts = genList part (length processes);
    } // {
    standIn = "Autoware";
    memory = [ 700 ];
    metrics = genAttrs startParts (piece "s") // genAttrs latencyParts (piece "ms") // genAttrs (ofBoth [ "total" ] ++ [ "recovery" ]) (lower "s")
      // genAttrs [ "latency" "latency_p99" "latency_max" ] (lower "ms")
      // { cpu = lower "% of a core" null; memory = lower "MiB" null; delivered = { unit = "1/s"; better = "higher"; }; }
      // { missed = lower "%" null // { label = "Missed deadlines"; mayBeZero = true; }; };
  };
  scalesWith = parameters: builtins.mapAttrs (_: scale: scale // { inherit nodes; } // parameters) {
    smoke = { seconds = 7; time = 2; };
    quick = { seconds = 8; time = 3; };
    paper = { seconds = 125; time = 120; };
  };
in
{
  driving-stack = stackWith [ ] // {
    description = "197 DDS nodes in 26 processes, shaped like Autoware: start-up, latency, load and recovery";
    scales = scalesWith { inherit metrics; load = 0; };
  };
  driving-stack-deadlines = stackThat ([ [ "start" "rerun" ] [ "signal" ] ] ++ watched) // {
    description = "The same stack, started once: the share of its scans that lead to no command within 200 ms";
    scales = builtins.mapAttrs (_: time: { inherit time nodes; seconds = time + 4; load = 0; metrics = [ "missed" ]; }) { smoke = 1; quick = 4; paper = 120; };
  };
  driving-stack-loaded = stackWith [ [ "signal" ] ] // {
    description = "The same stack while it keeps most of the machine busy: its latency, and the commands that arrive";
    scales = scalesWith { metrics = underLoad; load = 70; } // {
      # The sensor takes ten scans a second, and a 99th percentile needs a hundred.
      quick = { inherit nodes; seconds = 17; time = 12; metrics = underLoad; load = 70; };
    };
  };
}

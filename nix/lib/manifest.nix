# What the runner executes, for a choice of benchmarks and platforms. Only that choice gets fetched and built.
{ pkgs, host, isolation, ... }@all:
{ benchmarks, platforms, workload ? null, realtimeLimit ? true, counts ? false, neighbours ? { }, ... }:
let
  inherit (builtins) any attrValues concatMap filter head mapAttrs tail toJSON;
  inherit (import ./engine.nix) isVirtualMachine;
  inherit (import ./prelude.nix) enginesOf mergeAll optionals pick unique;
  pinned = if workload == null then null else import ../../instruments/workloads { inherit pkgs isolation; } workload;

  # A container may schedule in real time by the limit that it inherits. Where it gets none, it is given the capability.
  granted = engine:
    if any (benchmark: benchmark.needsRoot) (attrValues chosen) && (!realtimeLimit || engine.kind == "cluster")
    then engine // { run = concatMap (word: optionals (word == "$devices") engine.realtime ++ [ word ]) engine.run; }
    else engine;
  known = mapAttrs (_: engine: pinned.adapt or (same: same) (granted engine)) all.engines;

  # The user's workload has a root of its own. This engine enters it wherever no container does, so guests hold it too.
  rootEngines = if pinned == null then { } else { ${pinned.engineName} = pinned.adapt pinned.engine; };

  insideGuest = name: if known.${name}.inGuest == "" then name else known.${name}.inGuest;
  launched = stack: [ (head stack) ] ++ map insideGuest (tail stack);
  stacks = filter (stack: stack != [ ] && builtins.all (name: known.${name}.available) (launched stack)) (map enginesOf platforms);
  chosen = pinned.benchmarks or (pick benchmarks all.benchmarks);
  engines = pick (concatMap (stack: stack ++ launched stack) stacks) known // rootEngines;
  inner = pick (map insideGuest (concatMap tail stacks)) known // rootEngines;

  # A command may name files of the store that are not among its tools. Slices that name none leave the payload as it is.
  namesFiles = part: builtins.hasContext (toJSON part);
  named = pkgs.program "tare-commands" { } [ "echo" (toJSON (mapAttrs (_: benchmark: benchmark.prepare ++ [ benchmark.command ] ++ filter namesFiles [ benchmark.slices ] ++ filter (part: part != null) [ benchmark.published ] ++ benchmark.finish) chosen)) ];
  payload = pkgs.join "payload" (unique (map (benchmark: benchmark.tools) (attrValues chosen)) ++ [ isolation.agent pkgs.shell named ]
    ++ optionals (pinned != null) [ (import ../../instruments/terminal { inherit pkgs; }) ]
    ++ optionals counts [ (import ../../instruments/counting { inherit pkgs; }) ]);
  images = import ../../containers/image { inherit pkgs; };
  imageFiles = unique (filter (files: files != null) (map (benchmark: benchmark.imageFiles) (attrValues chosen)));
  container = images.around (images.treeWith imageFiles payload) "payload" payload;
  workloadImages = if pinned == null then null else pinned.imagesWith payload;

  # Containers start from the image, and pods from its tree. A guest holds what the engines inside it need, and is their guests' system too.
  containerPaths = some: pinned.paths or ((if any (engine: engine.kind == "container") (attrValues some) then { inherit (container) oci rootfs tag; } else { })
    // (if any (engine: engine.kind == "cluster") (attrValues some) then { inherit (container) tree; peer_tree = container.tree; } else { }));
  guestPaths = some: mergeAll (map (engine: engine.paths contents) (filter isVirtualMachine (attrValues some)));
  contents = [ payload (toJSON [ (mapAttrs (_: recorded) inner) (containerPaths inner) (removeAttrs (guestPaths inner) [ "system" ]) ]) ]
    ++ optionals (pinned != null) [ (toJSON [ workloadImages.program (mapAttrs (_: image: image.below ++ image.above) workloadImages.images) ]) ];

  unused = [ "tools" "folder" "paths" "realtime" ];
  recorded = definition: removeAttrs definition unused // { inherit (definition.tools) versions; };

  # The user's own neighbour has another root than what is measured, and so a manifest of its own.
  ofNeighbour = own: (import ./manifest.nix all { inherit platforms; benchmarks = [ ]; workload = own; }).data;

  data = {
    inherit host payload;
    inherit (isolation) lab;
    gpu = (import ../../instruments/gpu { inherit pkgs; }).lending isolation;
    lock = pkgs.lock.release.version;
    benchmarks = mapAttrs (_: recorded) chosen;
    engines = mapAttrs (_: recorded) engines;
    paths = containerPaths engines // guestPaths engines;
    # Two runs with the same name here had the same files.
    root = if pinned == null then null else builtins.hashString "sha256" (toJSON workloadImages);
    rootEngine = pinned.engineName or null;
  } // (if pinned == null then { } else { inherit workloadImages; })
  // (if neighbours == { } then { } else { neighbours = mapAttrs (_: ofNeighbour) neighbours; })
  // (if counts then { profiler = "${pkgs.set "perf"}/bin/perf"; } else { });
in
pkgs.file "manifest.json" (toJSON data) // { inherit data payload; }

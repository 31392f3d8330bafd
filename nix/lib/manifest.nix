# What the runner executes, for a choice of benchmarks and platforms. Only that choice gets fetched and built.
{ pkgs, host, isolation, ... }@all:
{ benchmarks, platforms, workload ? null, realtimeLimit ? true, ... }:
let
  inherit (builtins) any attrValues concatMap filter length mapAttrs tail toJSON;
  inherit (import ./prelude.nix) layers mergeAll optionals pick unique;
  own = if workload == null then null else import ../../benchmarks/support/workloads { inherit pkgs isolation; } workload;

  # A container may schedule in real time by the limit that it inherits. Where it gets none, it is given the capability.
  granted = engine:
    if any (one: one.needsRoot) (attrValues chosen) && (!realtimeLimit || engine.cluster != null)
    then engine // { run = concatMap (word: optionals (word == "$devices") engine.realtime ++ [ word ]) engine.run; }
    else engine;
  known = mapAttrs (_: granted) all.engines // (if own == null then { } else { chroot = own.engine; });

  # The user's workload has a root of its own, which is entered where no container does so.
  rooted = stack: stack ++ optionals (own != null && (stack == [ ] || known.${builtins.elemAt stack (length stack - 1)}.guest)) [ "chroot" ];
  stacks = filter (stack: stack != [ ] && builtins.all (name: known.${name}.available) stack) (map rooted (map layers platforms));
  chosen = own.benchmarks or (pick benchmarks all.benchmarks);
  engines = pick (builtins.concatLists stacks) known;
  inner = pick (concatMap tail stacks) known;

  # A command may name files of the store that are not among its tools.
  named = pkgs.program "tare-commands" { } [ "echo" (toJSON (mapAttrs (_: one: one.prepare ++ [ one.command ]) chosen)) ];
  payload = pkgs.join "payload" (unique (map (one: one.tools) (attrValues chosen)) ++ [ isolation.agent pkgs.shell named ]);
  images = import ../../containers/image { inherit pkgs; };
  container = images.around (own.root or (images.tree payload)) "payload" payload;

  # Containers start from the image, and pods from its tree. A guest holds what the engines inside it need, and is their guests' system too.
  containerPaths = some:
    (if any (engine: !engine.guest && engine.cluster == null) (attrValues some) then { inherit (container) oci rootfs tag; } else { })
    // (if any (engine: engine.cluster != null) (attrValues some) then { inherit (container) tree; } else { });
  guestPaths = some: mergeAll (map (engine: engine.paths contents) (filter (engine: engine.guest) (attrValues some)));
  contents = [ payload (toJSON [ (mapAttrs (_: recorded) inner) (containerPaths inner) (removeAttrs (guestPaths inner) [ "system" ]) ]) ];

  recorded = one: removeAttrs one [ "tools" "folder" "paths" "realtime" ] // { inherit (one.tools) versions; };
in
pkgs.file "manifest.json"
  (toJSON {
    inherit host payload;
    inherit (isolation) lab;
    lock = pkgs.lock.release.version;
    benchmarks = mapAttrs (_: recorded) chosen;
    engines = mapAttrs (_: recorded) engines;
    paths = containerPaths engines // guestPaths engines;
    root = own.root or null;
  }) // { inherit payload; }

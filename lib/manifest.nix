# What the runner executes, for a choice of benchmarks and platforms. Only that choice gets fetched and built.
{ pkgs, host, isolation, ... }@all:
{ benchmarks, platforms, ... }:
let
  inherit (builtins) any attrValues concatMap filter mapAttrs tail toJSON;
  inherit (import ./prelude.nix) layers mergeAll pick unique;
  stacks = filter (stack: stack != [ ] && builtins.all (name: all.engines.${name}.available) stack) (map layers platforms);
  chosen = pick benchmarks all.benchmarks;
  engines = pick (builtins.concatLists stacks) all.engines;
  inner = pick (concatMap tail stacks) all.engines;

  payload = pkgs.join "payload" (unique (map (one: one.tools) (attrValues chosen)) ++ [ isolation.agent pkgs.shell ]);
  container = (import ../containers/image { inherit pkgs; }).make "payload" payload;

  # Containers start from the image. A guest holds what the engines inside it need, and is their guests' system too.
  containerPaths = some: if any (engine: !engine.guest) (attrValues some) then { inherit (container) oci rootfs tag; } else { };
  guestPaths = some: mergeAll (map (engine: engine.paths contents) (filter (engine: engine.guest) (attrValues some)));
  contents = [ payload (toJSON [ (mapAttrs (_: recorded) inner) (containerPaths inner) (removeAttrs (guestPaths inner) [ "system" ]) ]) ];

  recorded = one: removeAttrs one [ "tools" "folder" "paths" ] // { inherit (one.tools) versions; };
in
pkgs.file "manifest.json"
  (toJSON {
    inherit host payload;
    inherit (isolation) lab;
    lock = pkgs.lock.release.version;
    benchmarks = mapAttrs (_: recorded) chosen;
    engines = mapAttrs (_: recorded) engines;
    paths = containerPaths engines // guestPaths engines;
  }) // { inherit payload; }

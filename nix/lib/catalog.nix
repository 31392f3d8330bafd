# Names and descriptions, as a JSON file: enough to list, plan and refuse before anything is fetched.
{ hosts, studies, ... }:
let
  inherit (builtins) attrValues concatLists filter head isList mapAttrs split toJSON unsafeDiscardStringContext;
  inherit (import ./prelude.nix) pick;
  architectures = import ../pkgs/architectures.nix;
  eras = import ./eras.nix;
  benchmark = one: pick [ "description" "tool" "metrics" "scales" "disk" "outside" "needsRoot" "memory" "large" "standIn" "application" ] one // {
    eras = eras.ofBenchmark one;
    network = one.peer != null;
    inherit (one.tools) versions;
    # Without the store paths, which only a run needs.
    parameters = concatLists (filter isList (split "[$][{]?([a-z_]+)" (unsafeDiscardStringContext (toJSON [ one.command one.prepare one.scales ]))));
  };
in
builtins.toFile "catalog.json" (builtins.toJSON {
  inherit studies;
  hosts = mapAttrs (_: { host, ... }: host // { inherit (architectures.${host.arch}) machine; }) hosts;
  benchmarks = mapAttrs (_: target: mapAttrs (_: benchmark) target.benchmarks) hosts;
  engines = mapAttrs (name: one: { cluster = one.cluster != null; eras = eras.ofEngine name; } // pick [ "description" "available" "needsRoot" "needsPartition" "guest" "nests" "emulated" "seconds" "connects" "managed" "apart" ] one) (head (attrValues hosts)).engines;
})

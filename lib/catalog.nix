# Names and descriptions, as a JSON file: enough to list, plan and refuse before anything is fetched.
{ hosts, studies, ... }:
let
  inherit (builtins) attrValues head mapAttrs;
  inherit (import ./prelude.nix) pick;
  architectures = import ../pkgs/architectures.nix;
  benchmark = one: pick [ "description" "tool" "metrics" "scales" "disk" "outside" ] one // { network = one.peer != null; };
in
builtins.toFile "catalog.json" (builtins.toJSON {
  inherit studies;
  hosts = mapAttrs (_: { host, ... }: host // { inherit (architectures.${host.arch}) machine; }) hosts;
  benchmarks = mapAttrs (_: target: mapAttrs (_: benchmark) target.benchmarks) hosts;
  engines = mapAttrs (_: pick [ "description" "available" "needsRoot" "needsPartition" "guest" "nests" "emulated" "seconds" ]) (head (attrValues hosts)).engines;
})

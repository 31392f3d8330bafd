# Which benchmarks and engines an era has.
let
  inherit (builtins) attrNames elem filter head split;
  eras = import ../pkgs/eras.nix;
  having = kind: name: filter (era: !eras.${era} ? ${kind} || elem name eras.${era}.${kind}) (attrNames eras);
in
{
  default = "debian-12";
  names = attrNames eras;
  ofBenchmark = one: having "tools" one.tool;
  ofEngine = name: having "engines" (head (split ":" name));
}

# Finds hosts, studies, benchmarks and engines by reading directories, and checks their shape.
{ roots }:
let
  inherit (builtins) attrNames concatLists concatMap filter head mapAttrs match pathExists readDir;
  inherit (import ./prelude.nix) mapAttrsToList optionals;
  validate = import ./validate.nix;

  entries = folder: concatMap (root: optionals (pathExists (root + "/${folder}")) (mapAttrsToList (name: _: root + "/${folder}/${name}") (readDir (root + "/${folder}")))) roots;
  stem = path: match "(.*)[.]nix" (baseNameOf path);
  files = folder: filter (path: stem path != null) (entries folder);

  merge = kind:
    builtins.foldl'
      (all: new:
        let
          twice = attrNames (builtins.intersectAttrs all new);
        in
        if twice == [ ]
        then all // new
        else throw "The ${kind} '${head twice}' is defined twice.")
      { };

  byFile = kind: folder: mapAttrs validate.${kind} (merge kind (map (path: { ${head (stem path)} = import path; }) (files folder)));
in
{
  hosts = byFile "host" "hosts";
  studies = byFile "study" "studies";

  # A folder is named after its tool, and may define several benchmarks.
  benchmarks = arguments:
    let
      load = folder: mapAttrs (_: one: one // { inherit folder; tool = baseNameOf folder; }) (import folder arguments);
    in
    mapAttrs validate.benchmark (merge "benchmark" (map load (filter (folder: pathExists (folder + "/default.nix")) (entries "benchmarks"))));

  # A file defines an engine and its variants.
  engines = arguments: mapAttrs validate.engine (merge "engine" (map (path: import path arguments) (concatLists (map files [ "containers" "guests" ]))));
}

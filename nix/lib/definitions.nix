# Finds hosts, studies, benchmarks and engines by reading directories, and checks their shape.
{ roots }:
let
  inherit (builtins) attrNames filter concatMap foldl' head mapAttrs match pathExists readDir;
  inherit (import ./prelude.nix) mapAttrsToList mergeAll optionals;
  validate = import ./validate.nix;

  entries = root: folder: optionals (pathExists (root + "/${folder}")) (mapAttrsToList (name: _: root + "/${folder}/${name}") (readDir (root + "/${folder}")));
  stem = path: match "(.*)[.]nix" (baseNameOf path);
  files = root: folder: filter (path: stem path != null) (entries root folder);

  merge = kind:
    foldl'
      (all: new:
        let
          twice = attrNames (builtins.intersectAttrs all new);
        in
        if twice == [ ]
        then all // new
        else throw "The ${kind} '${head twice}' is defined twice.")
      { };

  # A later root's definition replaces an earlier one's, so a user's flake keeps its names when Tare gains the same.
  collect = kind: definitionsIn: mapAttrs validate.${kind} (mergeAll (map (root: merge kind (definitionsIn root)) roots));

  byFile = kind: folder: collect kind (root: map (path: { ${head (stem path)} = import path; }) (files root folder));

  # A folder is named after its tool, whose parser is found by that name. So it replaces a whole earlier folder.
  toolsIn = root: filter (folder: pathExists (folder + "/default.nix")) (entries root "benchmarks");
  lastOfTool = mergeAll (map (folder: { ${baseNameOf folder} = folder; }) (concatMap toolsIn roots));
in
{
  hosts = byFile "host" "hosts";
  studies = byFile "study" "studies";

  # A folder may define several benchmarks.
  benchmarks = arguments:
    let
      load = folder: mapAttrs (_: one: one // { inherit folder; tool = baseNameOf folder; }) (import folder arguments);
    in
    collect "benchmark" (root: map load (filter (folder: lastOfTool.${baseNameOf folder} == folder) (toolsIn root)));

  # A file defines an engine and its variants.
  engines = arguments: collect "engine" (root: map (path: import path arguments) (concatMap (files root) [ "containers" "guests" ]));
}

# The store's copy of a Tare that is not in Git. It holds what the wheel holds, and no results or other files of the user's.
{ folder }:
let
  inherit (builtins) elem fromTOML match path readFile;
  root = /. + folder;
  shipped = (fromTOML (readFile (root + "/pyproject.toml"))).tool.hatch.build.targets.wheel.shared-data;
in
path {
  name = "source";
  path = root;
  filter = file: _:
    if dirOf file == toString root
    then shipped ? ${baseNameOf file}
    else !elem (baseNameOf file) [ "__pycache__" ".hypothesis" ] && match "[.].*_cache" (baseNameOf file) == null;
}

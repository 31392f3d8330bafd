# The `tare` command, and its forms that are apps of the flake.
lab:
let
  inherit (builtins) attrValues head mapAttrs toFile toJSON;
  inherit (import ./prelude.nix) mapAttrsToList mergeAll pick;
  inherit (lab) pkgs;
  source = import ./source.nix { inherit pkgs; };

  # Names and descriptions: enough to list, plan and refuse before anything is fetched.
  catalog = {
    inherit (lab) studies;
    hosts = mapAttrs (_: target: target.host // { inherit ((import ../pkgs/architectures.nix).${target.host.arch}) machine; }) lab.hosts;
    benchmarks = mapAttrs (_: target: mapAttrs (_: one: pick [ "description" "tool" "metrics" "scales" "disk" "outside" ] one // { network = one.peer != null; }) target.benchmarks) lab.hosts;
    engines = mapAttrs (_: pick [ "description" "needsRoot" "seconds" ]) (head (attrValues lab.hosts)).engines;
  };

  project = builtins.path {
    name = "tare";
    path = ../.;
  };

  env = {
    TARE_SOURCE = project;
    TARE_PARSERS = source.parsers;
    TARE_CATALOG = toFile "catalog.json" (toJSON catalog);
    TARE_LAB = toFile "lab.nix" ''import ${project}/lib/lab.nix { system = "${lab.system}"; roots = [ ${toString (map (root: "${root}") lab.roots)} ]; }'';
  };

  main = interpreter: source.python (pkgs.set interpreter) [ "cli" "runner" "analysis" ] "tare_cli.main";
in
{
  default = pkgs.program "tare" env (main "python");
  lock = pkgs.program "tare" (pick [ "TARE_SOURCE" "TARE_LAB" ] env) (main "python-lock");
}
  // mergeAll (mapAttrsToList (name: _: { "bench-${name}" = pkgs.program "bench-${name}" env (main "python" ++ [ "run" "--host" name ]); }) lab.hosts)

# The `tare` command, and its forms that are apps of the flake.
revision: lab:
let
  inherit (builtins) attrValues head toFile;
  inherit (import ./prelude.nix) mapAttrsToList mergeAll pick;
  inherit (lab) pkgs;
  source = import ./source.nix { inherit pkgs; };

  project = builtins.path {
    name = "tare";
    path = ../../.;
  };

  env = {
    TARE_SOURCE = project;
    TARE_PARSERS = source.parsers ((head (attrValues lab.hosts)).benchmarks // { application.folder = ../../benchmarks/application; });
    TARE_CATALOG = import ./catalog.nix lab;
    TARE_LAB = toFile "lab.nix" ''import ${project}/nix/lib/lab.nix { system = "${lab.system}"; roots = [ ${toString (map (root: "${root}") lab.roots)} ]; }'';
  } // (if revision == null then { } else { TARE_REVISION = builtins.substring 0 12 revision; });

  main = interpreter: source.python (pkgs.set interpreter) [ "cli" "runner" "analysis" ] "tare_cli.main";
in
{
  default = pkgs.program "tare" env (main "python");
  lock = pkgs.program "tare" (pick [ "TARE_SOURCE" "TARE_LAB" ] env) (main "python-lock");
}
  // mergeAll (mapAttrsToList (name: _: { "bench-${name}" = pkgs.program "bench-${name}" env (main "python" ++ [ "run" "--host" name ]); }) lab.hosts)

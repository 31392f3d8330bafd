# What `nix flake check` runs.
lab:
let
  inherit (builtins) attrValues filter head mapAttrs;
  inherit (lab) pkgs;
  target = head (filter (one: one.host.arch == pkgs.arch) (attrValues lab.hosts));

  # The project's files that match, so that a check is not run again for a change that it cannot see.
  files = pattern:
    builtins.path {
      name = "source";
      path = ../.;
      filter = path: type: type == "directory" || builtins.match pattern (baseNameOf path) != null;
    };

  over = name: tool: pattern: command:
    pkgs.run name
      {
        tools = [ (pkgs.set tool) ];
        source = files pattern;
      } "export HOME=$PWD; cp -r $source tree; chmod -R u+w tree; cd tree; ${command}; touch $out";
in
{
  unit = over "unit" "python-dev" ".*[.](py|toml|json|txt|j2|sh)" "python3 -B -m pytest runner analysis benchmarks cli";
  mypy = over "mypy" "python-dev" ".*[.](py|toml)" "python3 -B -m mypy";
  shellcheck = over "shellcheck" "shellcheck" ".*[.]sh|tare|run" "shellcheck -x tare .ci/run $(find . -name '*.sh')";

  empty-root = pkgs.run "empty-root"
    {
      programs = attrValues (mapAttrs (_: one: one.tools) target.benchmarks) ++ map pkgs.set [ "namespaces" "python-runner" "python-lock" ];
      python = pkgs.set "python";
    } ./empty-root.sh;
}

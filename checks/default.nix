# What `nix flake check` runs.
lab:
let
  inherit (builtins) attrValues filter head;
  inherit (import ../nix/lib/prelude.nix) mapAttrsToList mergeAll;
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

  perHost = prefix: check: mergeAll (mapAttrsToList (name: one: { "${prefix}-${name}" = check one; }) lab.hosts);

  # Store paths depend on the builder, and the timings on them. A builder with no expected results builds twice.
  smoke = { host, smoke, ... }:
    let
      results = smoke lab.studies.smoke;
      stored = ./expected + "/${lab.system}/${host.name}.csv";
      compare = name: kind: other: pkgs.run "${name}-${host.name}" { inherit results other; tools = [ pkgs.bootstrap ]; }
        "python3 -B ${./smoke/compare.py} $results ${kind} $other; touch $out";
      # Under --impure, a new value of this variable forces another build.
      repeats = compare "smoke-repeats" "--second-build" (results.again "again${builtins.getEnv "TARE_ATTEMPT"}");
    in
    (if builtins.pathExists stored then compare "smoke-check" "--expected" stored else repeats) // { inherit repeats; };

  emulated = import ./emulated lab;
in
perHost "smoke" smoke // perHost "boot" (import ./boot lab) // perHost "loops" emulated.loops // perHost "clock" emulated.clock // {
  bare-root = import ./boot/bare-root.nix { inherit (target) pkgs manifest parsers; };

  boot-guest = pkgs.run "boot-guest"
    {
      inherit (target) guest;
      inherit (pkgs.board) machine cpu console;
      tools = [ (pkgs.set "qemu-${pkgs.arch}") ];
    } ./boot/guest.sh;

  template = import ./template.nix lab;

  unit = over "unit" "python-dev" ".*[.](py|toml|json|txt|j2|sh|c|md|nix|yml|csv|png)|LICENSE|run" "python3 -B -m pytest src analysis benchmarks checks --ignore=checks/integration";
  mypy = over "mypy" "python-dev" ".*[.](py|toml)" "python3 -B -m mypy; for program in instruments/applications/supervisor containers/pods; do python3 -B -m mypy $program/*.py; done; MYPYPATH=instruments/applications/supervisor python3 -B -m mypy --config-file=/dev/null --strict instruments/compose/supervisor/*.py";
  shellcheck = over "shellcheck" "shellcheck" ".*[.]sh|tare|run" "shellcheck -x tare .ci/run $(find . -name '*.sh')";

  empty-root = pkgs.run "empty-root"
    {
      # Each of the large ones is run in a container by checks/integration/test_benchmarks.py, and so is not fetched here.
      programs = map (name: target.benchmarks.${name}.tools) target.light ++ map pkgs.set [ "namespaces" "python-runner" "python-lock" ];
      python = pkgs.set "python";
    } ./empty-root.sh;
}

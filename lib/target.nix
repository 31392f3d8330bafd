# The lab as one host sees it: its benchmarks and engines, and all that is built from them.
{ definitions, host, pkgs, inputs }:
let
  inherit (builtins) attrNames attrValues concatMap filter;
  inherit (import ./prelude.nix) pick;
  isolation = import ../runner/isolation { inherit pkgs; };
  source = import ./source.nix { inherit pkgs; };

  fitsIn = outer: inner: !target.engines.${inner}.guest || target.engines.${inner}.nests && target.engines.${outer}.nests;

  target = rec {
    inherit host pkgs;
    benchmarks = definitions.benchmarks { inherit pkgs host; };
    engines = definitions.engines { inherit pkgs host isolation inputs; };
    parsers = names: source.parsers (pick names benchmarks);
    packages = concatMap (one: one.tools.packages) (attrValues benchmarks ++ attrValues engines);

    manifest = import ./manifest.nix { inherit pkgs host isolation benchmarks engines; };

    # The manifest of every benchmark on these engines, each alone and inside each guest.
    manifestWith = names: manifest {
      benchmarks = attrNames benchmarks;
      platforms = names ++ concatMap (outer: map (inner: "${outer}+${inner}") (filter (fitsIn outer) names)) (filter (name: engines.${name}.guest) names);
    };

    # Tare for a machine that has everything already, and needs no Nix.
    installedWith = names:
      let
        program = name: env: module: pkgs.program name env (source.python (pkgs.set "python") [ "cli" "runner" "analysis" ] module);
      in
      rec {
        manifest = manifestWith names;
        tare = program "tare"
          {
            TARE_MANIFEST = manifest;
            TARE_PARSERS = source.parsers benchmarks;
            TARE_CATALOG = import ./catalog.nix { inherit (definitions) studies; hosts.${host.name} = target; };
          } "tare_cli.main";
        runBenchmarks = program "run-benchmarks" { TARE_PROGRAM = "${tare}/bin/tare"; } "tare_cli.unattended";
        atBoot = program "tare-at-boot" { } "tare_cli.at_boot";
      };

    # `run-benchmarks` for a container or a guest: the payload alone, run where it stands.
    runInPlace = pkgs.program "run-benchmarks"
      {
        TARE_MANIFEST = manifestWith [ ];
        TARE_PARSERS = source.parsers benchmarks;
      }
      (source.python (pkgs.set "python-runner") [ "runner" ] "tare_runner.standalone");

    standalone = (import ../containers/image { inherit pkgs; }).make host.name (pkgs.join "programs" [ runInPlace (manifestWith [ ]).payload ]);
    guest = (import ../guests/image { inherit pkgs; }).make { name = "guest-${host.name}"; runBenchmarks = runInPlace; };
    nixosGuest = import ../guests/image/microvm.nix { inherit pkgs host inputs; } { runBenchmarks = runInPlace; };
    image = import ../hosts/image { inherit pkgs host; installed = installedWith (attrNames engines); };
    smoke = import ../checks/smoke { inherit pkgs host manifest parsers; };
  };
in
target

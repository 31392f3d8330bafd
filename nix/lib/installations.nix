# What is built for a machine that has no Nix, holding the named benchmarks.
{ definitions, target }:
names:
let
  inherit (builtins) attrNames concatMap filter;
  inherit (import ./engine.nix) isVirtualMachine needsDownload;
  inherit (target) engines host pkgs;
  source = import ./source.nix { inherit pkgs; };

  # The user's own engine and cluster exist only on the machine itself.
  runsAnywhere = engine: engine.kind == "container" && !engine.onMachine || engine.kind == "cluster" && engine.cluster == null;
  fitsIn = outer: inner: runsAnywhere engines.${inner} || engines.${inner}.nests && engines.${outer}.nests;

  # Each of these engines alone, and inside each guest.
  manifestWith = some: target.manifest {
    benchmarks = names;
    platforms = some ++ concatMap (outer: map (inner: "${outer}+${inner}") (filter (fitsIn outer) some)) (filter (name: isVirtualMachine engines.${name}) some);
  };
in
rec {
  # `run-benchmarks` for a container or a guest: the payload alone, run where it stands.
  runInPlace = pkgs.program "run-benchmarks"
    {
      TARE_MANIFEST = manifestWith [ ];
      TARE_PARSERS = target.parsers names;
    }
    (source.python (pkgs.set "python-runner") [ "runner" ] "tare_runner.standalone");

  # Tare itself, with these engines.
  installedWith = installedParts "python" [ "cli" "runner" "analysis" ];

  installedParts = python: parts: some:
    let
      program = name: env: module: pkgs.program name env (source.python (pkgs.set python) parts module);
    in
    rec {
      manifest = manifestWith some;
      tare = program "tare"
        {
          TARE_MANIFEST = manifest;
          TARE_PARSERS = source.parsers target.benchmarks;
          TARE_CATALOG = import ./catalog.nix { inherit (definitions) studies; hosts.${host.name} = target; };
        } "tare_cli.main";
      runBenchmarks = program "run-benchmarks" { TARE_PROGRAM = "${tare}/bin/tare"; } "tare_cli.appliance.unattended";
      bootXen = program "boot-xen" { } "tare_cli.appliance.xen_boot";
      atBoot = program "tare-at-boot" { } "tare_cli.appliance.at_boot";
    };

  standalone = (import ../../containers/image { inherit pkgs; }).make host.name (pkgs.join "programs" [ runInPlace (manifestWith [ ]).payload ]);
  guest = (import ../../guests/image { inherit pkgs; }).make { name = "guest-${host.name}"; runBenchmarks = runInPlace; };
  nixosGuest = target.nixosGuest { runBenchmarks = runInPlace; };
  image = hostImage { };
  realtimeImage = hostImage { isRealtime = true; };
  hostImage = options: import ../../hosts/image ({
    inherit pkgs host;
    installed = installedWith (filter (name: !needsDownload engines.${name}) (attrNames engines));
  } // options);

  # The same image with only these engines, and without the analysis. The flake's checks boot this one, so that editing
  # the report rebuilds no image.
  imageWithoutReport = some: options: hostImage ({ installed = installedParts "python-runner" [ "cli" "runner" ] some; } // options);
}

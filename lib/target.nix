# The lab as one host sees it: its benchmarks, its engines, and the manifest for a choice of them.
{ definitions
, host
, pkgs
,
}:
let
  inherit (builtins) attrNames attrValues concatMap mapAttrs;
  inherit (import ./prelude.nix) pick unique;
  isolation = import ../runner/isolation { inherit pkgs; };
  images = import ../containers/image { inherit pkgs; };
  source = import ./source.nix { inherit pkgs; };

  benchmarks = definitions.benchmarks { inherit pkgs host; };
  engines = definitions.engines { inherit pkgs host isolation; };

  payloadOf = names: pkgs.join "payload" (unique (map (name: benchmarks.${name}.tools) names) ++ [ isolation.agent pkgs.shell ]);
  recorded = one: removeAttrs one [ "tools" ] // { inherit (one.tools) versions; };

  # What the runner executes. Only what is chosen here gets fetched and built.
  manifest = chosen:
    let
      payload = payloadOf chosen.benchmarks;
      image = images.make "payload" payload;
    in
    pkgs.file "manifest.json" (builtins.toJSON {
      inherit host payload;
      lock = pkgs.lock.release.version;
      benchmarks = mapAttrs (_: recorded) (pick chosen.benchmarks benchmarks);
      engines = mapAttrs (_: recorded) (pick chosen.engines engines);
      inherit (isolation) lab;
      paths =
        if chosen.engines == [ ]
        then { }
        else { inherit (image) oci rootfs tag; };
    });

  everything = {
    benchmarks = attrNames benchmarks;
    engines = [ ];
  };

  runBenchmarks = pkgs.program "run-benchmarks"
    {
      TARE_MANIFEST = manifest everything;
      TARE_PARSERS = source.parsers;
    }
    (source.python (pkgs.set "python-runner") [ "runner" ] "tare_runner.standalone");
in
{
  inherit host pkgs benchmarks engines manifest;

  standalone = images.make host.name (pkgs.join "programs" [ runBenchmarks (payloadOf everything.benchmarks) ]);

  packages = concatMap (one: one.tools.packages) (attrValues benchmarks ++ attrValues engines);
}

# The lab as one host sees it: its benchmarks and engines, and all that is built from them.
{ definitions, host, pkgs, inputs, hostKernel }:
let
  inherit (builtins) attrNames attrValues concatMap elem filter mapAttrs;
  inherit (import ./prelude.nix) filterAttrs pick;
  eras = import ./eras.nix;
  isolation = import ../sandbox { inherit pkgs; };
  source = import ./source.nix { inherit pkgs; };

  nixosGuest = import ../../guests/image/microvm.nix { inherit pkgs host inputs; kernelPackages = hostKernel; };

  defined = {
    benchmarks = definitions.benchmarks { inherit pkgs host; applications = import ../../instruments/applications { inherit pkgs; }; services = import ../../instruments/services { inherit pkgs; }; };
    engines = definitions.engines { inherit pkgs host isolation inputs nixosGuest; onNixos = hostKernel != null; };
  };
  here = {
    benchmarks = filterAttrs (_: one: elem pkgs.era (eras.ofBenchmark one)) defined.benchmarks;
    engines = filterAttrs (name: _: elem pkgs.era (eras.ofEngine name)) defined.engines;
  };
  # What the era lacks is an error to use, and never taken from another lock.
  orRefused = kind: mapAttrs (name: _: here.${kind}.${name} or (throw "'${name}' is not in the era ${pkgs.era}.")) defined.${kind};

  manifestOf = engines: import ./manifest.nix { inherit pkgs host isolation engines; inherit (target) benchmarks; };
  withoutGpus = engine: engine // { parameters = removeAttrs engine.parameters [ "gpus" ]; };

  target = rec {
    inherit host pkgs;
    benchmarks = orRefused "benchmarks";
    engines = orRefused "engines";
    parsers = names: source.parsers (pick names benchmarks);
    inEra = here;
    packages = concatMap (one: one.tools.packages) (attrValues here.benchmarks ++ attrValues here.engines);

    manifest = manifestOf engines;

    light = filter (name: !benchmarks.${name}.large) (attrNames benchmarks);
    holding = import ./installations.nix { inherit definitions target; };
    inherit (holding light) guest image;
    inherit nixosGuest;

    # An emulated host has no GPU, so its engines lack that parameter.
    smoke = import ../emulation { pkgs = pkgs.base; inherit host parsers; manifest = manifestOf (mapAttrs (_: withoutGpus) engines); };
    remote = import ./remote.nix { pkgs = pkgs.base; inherit manifest parsers; };
  };
in
target

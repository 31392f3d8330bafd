# The lab as one host sees it: its benchmarks and engines, and all that is built from them.
{ definitions, host, pkgs, inputs }:
let
  inherit (builtins) attrNames attrValues concatMap filter;
  inherit (import ./prelude.nix) pick;
  isolation = import ../runner/isolation { inherit pkgs; };
  source = import ./source.nix { inherit pkgs; };

  target = rec {
    inherit host pkgs;
    benchmarks = definitions.benchmarks { inherit pkgs host; applications = import ../applications { inherit pkgs; }; };
    engines = definitions.engines { inherit pkgs host isolation inputs; };
    parsers = names: source.parsers (pick names benchmarks);
    packages = concatMap (one: one.tools.packages) (attrValues benchmarks ++ attrValues engines);

    manifest = import ./manifest.nix { inherit pkgs host isolation benchmarks engines; };

    light = filter (name: !benchmarks.${name}.large) (attrNames benchmarks);
    holding = import ./installations.nix { inherit definitions inputs target; };
    inherit (holding light) guest image nixosGuest;

    smoke = import ../checks/smoke { inherit pkgs host manifest parsers; };
    remote = import ./remote.nix { inherit pkgs manifest parsers; };
  };
in
target

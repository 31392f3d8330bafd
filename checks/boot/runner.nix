# bin/runner FOLDER SCRATCH: the runner alone, fixed to one request at smoke scale.
{ pkgs, manifest, parsers }:
{ platforms, benchmarks, ... }@request:
pkgs.program "runner"
{
  TARE_MANIFEST = manifest { inherit platforms benchmarks; };
  TARE_PARSERS = parsers benchmarks;
  TARE_REQUEST = builtins.toJSON (request // {
    rounds = 1;
    study = "smoke";
    scale = "smoke";
  });
}
  ((import ../../nix/lib/source.nix { inherit pkgs; }).python (pkgs.set "python-runner") [ "runner" ] "tare_runner.preset")

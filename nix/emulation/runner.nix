# bin/runner FOLDER SCRATCH: the runner alone, fixed to one request at smoke scale.
{ pkgs, manifest, parsers }:
{ host, platforms, benchmarks, rounds ? 1, margin ? 3, seed ? 1, parameters ? { }, era ? null, ... }:
pkgs.program "runner"
{
  TARE_MANIFEST = manifest { inherit platforms benchmarks; };
  TARE_PARSERS = parsers benchmarks;
  TARE_REQUEST = builtins.toJSON {
    inherit host platforms benchmarks rounds margin seed parameters era;
    study = "smoke";
    scale = "smoke";
    guest_memory = 384;
  };
}
  ((import ../lib/source.nix { inherit pkgs; }).python (pkgs.set "python-runner") [ "runner" ] "tare_runner.preset")

# A study at smoke scale inside an emulated host whose clock counts instructions, so that every timing repeats.
# The host holds no Python: it replays a script that the runner wrote outside, and its answers are read outside too.
{ pkgs, host, manifest, parsers }:
{ platforms, benchmarks, rounds ? 1, margin ? 3, seed ? 1, parameters ? { }, era ? null, name ? null, reference ? null, ... }:
let
  inherit (builtins) toJSON;
  inherit (import ../lib/prelude.nix) genAttrs;
  inherit (pkgs) native;
  source = import ../lib/source.nix { pkgs = native; };

  # This leaves out what only names the host or the report, so hosts that would do the same share their emulations.
  work = {
    inherit benchmarks rounds seed parameters era;
    host = "emulated";
    study = "smoke";
    scale = "smoke";
    guest_memory = 384;
  };

  replayTool = native.program "tare-replay" { TARE_PARSERS = parsers benchmarks; }
    (source.python (native.set "python-runner") [ "runner" ] "tare_runner.replay.main");

  # Each platform has a machine to itself, which holds no other engine. So a change to one engine moves no other's timings.
  emulations = genAttrs platforms (platform: import ./platform.nix {
    inherit pkgs replayTool;
    request = work // { platforms = [ platform ]; };
    inherit (manifest { inherit benchmarks; platforms = [ platform ]; }) data;
  });

  folder = attempt: pkgs.run "smoke-${host.name}"
    {
      consoles = map (platform: emulations.${platform}.console attempt) platforms;
      manifest = manifest { inherit platforms benchmarks; };
      request = pkgs.file "request.json" (toJSON (work // { inherit platforms margin name reference; host = host.name; }));
      tools = [ replayTool (native.program "tare" { } (source.python (native.set "python") [ "cli" "runner" "analysis" ] "tare_cli.main")) ];
    } ./unpack.sh;
in
# `again N` is another build of the same inputs.
folder 0 // { inherit emulations; again = folder; }

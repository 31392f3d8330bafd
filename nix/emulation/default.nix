# A study at smoke scale inside an emulated host whose clock counts instructions, so that every timing repeats.
# The host holds no Python: it replays a script that the runner wrote outside, and its answers are read outside too.
{ pkgs, host, manifest, parsers }:
{ platforms, benchmarks, rounds ? 1, margin ? 3, seed ? 1, parameters ? { }, era ? null, name ? null, reference ? null, ... }:
let
  inherit (builtins) attrValues mapAttrs toJSON;
  inherit (import ../lib/prelude.nix) pick;
  inherit (pkgs) native board;
  settings = import ../os/settings.nix;
  debian = import ../os/debian { inherit pkgs; };
  source = import ../lib/source.nix { pkgs = native; };

  wholeManifest = manifest { inherit platforms benchmarks; };
  inherit (wholeManifest) data;
  request = {
    inherit platforms benchmarks rounds margin seed parameters era name reference;
    host = host.name;
    study = "smoke";
    scale = "smoke";
    guest_memory = 384;
  };

  # The script and the system leave out what only names the host, so hosts that would do the same share one emulation.
  anonymous = {
    request = pkgs.file "request.json" (toJSON (removeAttrs request [ "name" "reference" ] // { host = "emulated"; }));
    manifest = pkgs.file "manifest.json" (toJSON (removeAttrs data [ "host" ] // {
      benchmarks = mapAttrs (_: benchmark: benchmark // { scales = { inherit (benchmark.scales) smoke; }; }) data.benchmarks;
    }));
  };

  # The system holds what these name, and not the manifest itself, so rewording a description moves no timing.
  contents = toJSON {
    inherit (data) payload lab paths;
    engines = mapAttrs (_: pick [ "enter" "services" "load" "inspect" "run" ]) data.engines;
    options = mapAttrs (_: engine: mapAttrs (_: parameter: map (value: value.options or [ ]) ([ parameter ] ++ attrValues parameter.values or { })) engine.parameters) data.engines;
  };

  replayTool = native.program "tare-replay" { TARE_PARSERS = parsers benchmarks; }
    (source.python (native.set "python-runner") [ "runner" ] "tare_runner.replay.main");

  script = pkgs.run "smoke-script" (anonymous // { tools = [ replayTool ]; }) "tare-replay record $manifest $request $out";

  inside = pkgs.program "smoke"
    {
      PATH = pkgs.path [ (pkgs.program "replay" { } ./replay.sh) (pkgs.set "mkfs") pkgs.shell ];
      MODULES = toString settings.modules;
      STEP_LIMIT = toString board.emulatedStepLimit;
    } ./inside.sh;

  system = debian.make {
    name = "smoke-system-${pkgs.arch}";
    kind = "guest";
    files."etc/tare-contents" = contents;
    units = settings.units.guestAgent "${inside}/bin/smoke";
  };

  # Everything that the emulated machine printed. `attempt` only forces another run.
  console = attempt: pkgs.run "smoke-console-${pkgs.arch}"
    {
      inherit attempt script;
      inherit (system) kernel initrd image;
      inherit (board) emulatedHost;
      tools = [ (native.set "qemu-${pkgs.arch}") (native.set "disks") ];
      cmdline = toString ([ "console=${board.console}" "systemd.unit=tare-guest.service" "tare.emulated" ]
        ++ board.emulatedHostArguments ++ settings.kernelArguments.guest);
    } ./emulate.sh;

  folder = attempt: pkgs.run "smoke-${host.name}"
    {
      console = console attempt;
      manifest = wholeManifest;
      request = pkgs.file "request.json" (toJSON request);
      tools = [ replayTool (native.program "tare" { } (source.python (native.set "python") [ "cli" "runner" "analysis" ] "tare_cli.main")) ];
    } ./unpack.sh;
in
folder 0 // { inherit console script; systemImage = system.image; again = folder; }

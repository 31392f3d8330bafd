# One platform's emulated host, and the script that it replays. `data` is a manifest of that platform alone.
{ pkgs, replayTool, request, data }:
let
  inherit (builtins) attrValues mapAttrs toJSON;
  inherit (import ../lib/prelude.nix) pick;
  inherit (pkgs) board;
  settings = import ../os/settings.nix;
  debian = import ../os/debian { inherit pkgs; };

  script = pkgs.run "smoke-script"
    {
      request = pkgs.file "request.json" (toJSON request);
      manifest = pkgs.file "manifest.json" (toJSON (removeAttrs data [ "host" ] // {
        benchmarks = mapAttrs (_: benchmark: benchmark // { scales = { inherit (benchmark.scales) smoke; }; }) data.benchmarks;
      }));
      tools = [ replayTool ];
    } "tare-replay record $manifest $request $out";

  # The system holds what these name, and not the manifest itself, so rewording a description moves no timing.
  contents = toJSON {
    inherit (data) payload lab paths;
    engines = mapAttrs (_: pick [ "enter" "services" "load" "inspect" "run" ]) data.engines;
    options = mapAttrs (_: engine: mapAttrs (_: parameter: map (value: value.options or [ ]) ([ parameter ] ++ attrValues parameter.values or { })) engine.parameters) data.engines;
  };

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
in
{
  inherit script;
  systemImage = system.image;

  # Everything that the emulated machine printed. `attempt` only forces another run.
  console = attempt: pkgs.run "smoke-console-${pkgs.arch}"
    {
      inherit attempt script;
      inherit (system) kernel initrd image;
      tools = [ (import ./emulator.nix { inherit pkgs; }) (pkgs.native.set "disks") ];
      cmdline = toString ([ "console=${board.console}" "systemd.unit=tare-guest.service" "tare.emulated" ]
        ++ settings.kernelArguments.emulated ++ settings.kernelArguments.guest);
    } ./emulate.sh;
}

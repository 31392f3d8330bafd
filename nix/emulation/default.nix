# A study at smoke scale inside an emulated host whose clock counts instructions, so that every timing repeats.
{ pkgs, host, manifest, parsers }:
study:
let
  inherit (pkgs) native board;
  settings = import ../os/settings.nix;
  debian = import ../os/debian { inherit pkgs; };
  nativeSource = import ../lib/source.nix { pkgs = native; };

  runner = import ./runner.nix { inherit pkgs manifest parsers; } (study // { host = host.name; });

  inside = pkgs.program "smoke"
    {
      PATH = pkgs.path [ runner (pkgs.set "mkfs") pkgs.shell ];
      MODULES = toString settings.modules;
    } ./inside.sh;

  system = debian.make {
    name = "smoke-system-${host.name}";
    kind = "guest";
    units = settings.units.guestAgent "${inside}/bin/smoke";
  };

  # Everything that the emulated machine printed. `attempt` only forces another run.
  console = attempt: pkgs.run "smoke-console-${host.name}"
    {
      inherit attempt;
      inherit (system) kernel initrd image;
      inherit (board) emulatedHost;
      tools = [ (native.set "qemu-${pkgs.arch}") (native.set "disks") ];
      cmdline = toString ([ "console=${board.console}" "systemd.unit=tare-guest.service" "tare.emulated" ]
        ++ board.emulatedHostArguments ++ settings.kernelArguments.guest);
    } ./emulate.sh;

  folder = attempt: pkgs.run "smoke-${host.name}"
    {
      console = console attempt;
      tools = [ (native.program "tare" { } (nativeSource.python (native.set "python") [ "cli" "runner" "analysis" ] "tare_cli.main")) ];
    } ./unpack.sh;
in
folder 0 // { inherit console; again = folder; }

# The NixOS guest, through microvm.nix, with its defaults brought in line with the kvm engine.
{ pkgs, host, inputs }:
{ contents ? [ ], runBenchmarks ? null }:
let
  settings = import ../../nix/os/settings.nix;
  guests = import ./. { inherit pkgs; };
  inherit (pkgs) board;
  machine = builtins.filter builtins.isString (builtins.split "[,=]" board.machine);

  module = { lib, ... }: {
    microvm = {
      hypervisor = "qemu";
      vcpu = host.guest.cpus;
      mem = host.guest.memory;
      socket = null;
      # That is only for a smaller closure, and means compiling QEMU.
      optimize.enable = false;
      volumes = [{
        image = "disk";
        serial = settings.guest.scratchDisk;
        size = 16384;
        mountPoint = null;
        direct = settings.guest.disk.cache == "none";
      }];
      qemu = {
        machine = builtins.head machine;
        # Its default falls back to emulation in silence.
        machineOpts = { accel = "kvm"; } // lib.optionalAttrs (builtins.length machine == 3) { ${builtins.elemAt machine 1} = lib.last machine; };
        serialConsole = false;
        # It has no options for these. The first volume is vdb, after the store.
        extraArgs = [ "-set" "drive.vdb.aio=${settings.guest.disk.aio}" "-set" "drive.vdb.discard=ignore" ];
      };
      # The launcher adds what is known only at run time, an argument a line. Started by hand, the guest gets a console.
      preStart = "IFS=$'\\n'; set -f";
      extraArgsScript = "${pkgs.program "arguments" { } ../scripts/microvm-arguments.sh}/bin/arguments";
    };

    boot = {
      kernelParams = [ "console=${board.console}" ] ++ settings.kernelArguments.guest;
      kernelModules = settings.modules;
      kernel.sysctl = settings.sysctls;
      initrd.systemd.enable = true;
    };
    documentation.enable = false;
    nix.enable = false;
    # The agent sets up the network.
    networking = { hostName = "tare-guest"; useDHCP = false; firewall.enable = false; usePredictableInterfaceNames = false; };
    users.users.root.hashedPassword = "*";
    environment.etc.tare-contents.text = toString contents;
    environment.systemPackages = lib.optional (runBenchmarks != null) runBenchmarks;

    systemd = lib.mkMerge [
      (import ../../nix/os/nixos/units.nix (guests.units runBenchmarks))
      # NixOS finds its kernel modules only after its early services.
      { services.tare-guest = { requires = [ "sysinit.target" ]; after = [ "sysinit.target" ]; }; }
      (lib.mkIf (runBenchmarks != null) { targets.run-benchmarks.wantedBy = [ "multi-user.target" ]; })
    ];
  };

  inherit (import ../../nix/os/nixos/evaluate.nix { inherit inputs host; modules = [ "${inputs.microvm}/nixos-modules/microvm" module ]; }) config;
in
config.microvm.declaredRunner // { inherit config; source = inputs.microvm; }

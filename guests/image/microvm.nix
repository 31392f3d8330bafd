# The NixOS guest, through microvm.nix, with its defaults brought in line with the Debian-based one.
{ pkgs, host, inputs, kernelPackages ? null }:
{ contents ? [ ], runBenchmarks ? null }:
let
  settings = import ../../nix/os/settings.nix;
  guests = import ./. { inherit pkgs; };
  inherit (pkgs) board;
  machine = builtins.filter builtins.isString (builtins.split "[,=]" board.machine);
  arguments = pkgs.program "arguments"
    { PATH = pkgs.path [ pkgs.shell ]; MOST_CPUS = toString host.guest.cpus; MOST_MIB = toString host.guest.memory; }
    ../scripts/microvm-arguments.sh;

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
      # That takes no input, since QEMU would otherwise keep Ctrl-C from the terminal.
      preStart = ''
        IFS=$'\n'; set -f
        [ -n "''${TARE_QEMU_ARGUMENTS:-}" ] || exec </dev/null
      '';
      extraArgsScript = "${arguments}/bin/arguments";
    };

    boot = {
      kernelPackages = lib.mkIf (kernelPackages != null) kernelPackages;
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
      (lib.mkIf (runBenchmarks != null) (import ../../nix/os/nixos/run-and-end.nix))
    ];
  };

  inherit (import ../../nix/os/nixos/evaluate.nix { inherit inputs host; modules = [ "${inputs.microvm}/nixos-modules/microvm" module ]; }) config;
in
config.microvm.declaredRunner // {
  inherit config;
  source = inputs.microvm;

  # With these, Tare's own launcher boots it, and so gives it every parameter of the Debian-based guest.
  kernel = "${config.microvm.kernel}/${config.system.boot.loader.kernelFile}";
  initrd = config.microvm.initrdPath;
  image = config.microvm.storeDisk;
  cmdline = toString config.microvm.kernelParams;
}

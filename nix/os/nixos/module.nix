# services.tare: `tare`, `run-benchmarks` and run-benchmarks.target on any NixOS machine.
tare:
{ config, lib, pkgs, ... }:
let
  inherit (import ../../lib/engine.nix) isVirtualMachine needsDownload;
  inherit (lib) mkOption types;
  cfg = config.services.tare;
  settings = import ../settings.nix;
  lab = tare.lib.mkLab { inherit (tare) inputs; system = cfg.builder; hostKernel = config.boot.kernelPackages; };
  target = lab.hosts.${cfg.host};
  installed = (target.holding (lib.unique (target.light ++ known.studies.${cfg.study}.benchmarks ++ cfg.benchmarks))).installedWith cfg.engines;

  # Names do not depend on the builder or the host, and option types must not depend on the configuration.
  known = tare.lib.mkLab { system = "x86_64-linux"; };
  inherit (known.hosts.x86) engines;

  toml = pkgs.formats.toml { };
  onCard.TARE_CARD_CONFIG = "${cfg.card}/tare.toml";
in
{
  options.services.tare = {
    enable = lib.mkEnableOption "Tare, which measures what containers and virtual machines cost";

    host = mkOption {
      type = types.enum (lib.attrNames known.hosts);
      default = if pkgs.stdenv.hostPlatform.isx86_64 then "x86" else "aarch64";
      defaultText = lib.literalMD "`x86` or `aarch64`, by architecture";
      description = "The kind of machine that this is.";
    };

    study = mkOption {
      type = types.enum (lib.attrNames known.studies);
      default = "quick";
      description = "The study that `run-benchmarks.target` runs.";
    };

    resultsDir = mkOption {
      type = types.strMatching "/.*";
      default = "/var/lib/tare";
      description = "Where each run leaves a numbered result folder and a log.";
    };

    engines = mkOption {
      type = types.listOf (types.enum (lib.attrNames engines));
      default = lib.attrNames (lib.filterAttrs (name: engine: !isVirtualMachine engine && !needsDownload engine || lib.hasPrefix "kvm" name) engines) ++ [ "microvm" ];
      defaultText = lib.literalMD "every container engine but `kubernetes:own`, the `kvm` engines and `microvm`";
      description = ''
        The engines to install. A platform that needs another is skipped. Their guest is NixOS, from microvm.nix,
        on this machine's own kernel.
      '';
    };

    benchmarks = mkOption {
      type = types.listOf (types.enum (lib.attrNames known.hosts.x86.benchmarks));
      default = [ ];
      example = [ "blender" ];
      description = "Large benchmarks to install, beside the light ones and those of `study`.";
    };

    tuning = mkOption {
      type = types.bool;
      default = false;
      description = "Whether to apply the kernel arguments and sysctls of Tare's host images, which reduce noise.";
    };

    runAtBoot = mkOption {
      type = types.bool;
      default = false;
      description = "Whether to start `run-benchmarks.target` a minute after each boot.";
    };

    settings = mkOption {
      inherit (toml) type;
      default = { };
      example = { platforms = [ "podman" "microvm+podman" ]; rounds = 10; };
      description = "Further keys of `tare.toml`: the flags of `tare run`, and `power_off`.";
    };

    card = mkOption {
      type = types.nullOr (types.strMatching "/.*");
      default = null;
      example = "/boot";
      description = "A folder where a `tare.toml`, if there is one, takes the place of `study`, `runAtBoot` and `settings`.";
    };

    builder = mkOption {
      type = types.enum tare.lib.systems;
      default = pkgs.stdenv.buildPlatform.system;
      defaultText = lib.literalExpression "pkgs.stdenv.buildPlatform.system";
      description = "The system that builds Tare's own packages. Either kind builds for both, with no emulation.";
    };

    manifest = mkOption {
      type = types.package;
      readOnly = true;
      description = "What the runner executes, as JSON. Its `payload` attribute is the measured closure.";
    };
  };

  config = lib.mkIf cfg.enable (lib.mkMerge [
    {
      assertions = [{
        assertion = (import ../../pkgs/architectures.nix).ofSystem.${pkgs.stdenv.hostPlatform.system} or null == target.host.arch;
        message = "services.tare.host is ${cfg.host}, which is ${target.host.arch}, and this machine is ${pkgs.stdenv.hostPlatform.system}.";
      }];

      services.tare = {
        inherit (installed) manifest;
        settings = { inherit (cfg) study; results = cfg.resultsDir; };
      };
      environment.systemPackages = [ installed.tare installed.runBenchmarks ];
      environment.etc."tare.toml".source = toml.generate "tare.toml" cfg.settings;
      boot.kernelModules = settings.modules;
      systemd = import ./units.nix (settings.units.runBenchmarks "${installed.runBenchmarks}/bin/run-benchmarks");
    }
    {
      systemd.services.run-benchmarks = {
        unitConfig.RequiresMountsFor = [ cfg.resultsDir "/var/tmp" ];
        # An engine that is `:installed` is the system's own.
        path = [ "/run/wrappers" "/run/current-system/sw" ];
      };
      # A timer, so that boot does not wait for the run, and the run does not compete with the boot.
      systemd.timers.run-benchmarks = lib.mkIf (cfg.runAtBoot || cfg.card != null) {
        wantedBy = [ "multi-user.target" ];
        timerConfig = { OnBootSec = "1min"; Unit = if cfg.card == null then "run-benchmarks.target" else "tare-boot.service"; };
      };
    }
    (lib.mkIf (cfg.card != null) {
      services.tare.settings.start_at_boot = cfg.runAtBoot;
      environment.variables = onCard;
      systemd.services = {
        run-benchmarks.environment = onCard;
        tare-boot = {
          description = "Apply the settings of tare.toml";
          environment = onCard;
          unitConfig.RequiresMountsFor = [ cfg.card ];
          serviceConfig = { Type = "oneshot"; ExecStart = "${installed.atBoot}/bin/tare-at-boot"; StandardOutput = "journal+console"; };
        };
      };
    })
    (lib.mkIf cfg.tuning {
      boot.kernelParams = settings.kernelArguments.host;
      boot.kernel.sysctl = settings.sysctls;
    })
  ]);
}

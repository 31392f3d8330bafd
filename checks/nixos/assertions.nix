# Evaluates the NixOS outputs of one host, and checks their configuration. Gives the lines to print, or throws.
outputs: name:
let
  inherit (builtins) all any attrNames attrValues concatStringsSep elem filter head;
  system = outputs.nixosConfigurations.${name};
  inherit (system) config;
  inherit (system.pkgs) lib;
  settings = import ../../nix/os/settings.nix;
  inherit (config.services) tare;
  target = (import ../../nix/lib/lab.nix { system = tare.builder; }).hosts.${name};
  guestRunner = outputs.nixos."guest-${name}";
  guest = guestRunner.config;
  inherit (guest) microvm;
  containers = map (kind: outputs.nixos."${kind}-${name}".config) [ "oci" "nspawn" ];

  manifest = builtins.fromJSON (builtins.unsafeDiscardStringContext tare.manifest.text);
  unit = machine: unitName: machine.systemd.units.${unitName}.text;
  has = text: part: lib.hasInfix (builtins.unsafeDiscardStringContext part) text;
  installed = program: head (filter (package: package.name or "" == program) config.environment.systemPackages);
  noPassword = machine: all (user: elem user.hashedPassword [ null "*" "!" ] && user.password == null && user.hashedPasswordFile == null) (attrValues machine.users.users)
    && machine.services.getty.autologinUser == null;
  sound = machine: all (one: one.assertion) machine.assertions;

  claims = {
    "NixOS's own assertions hold" = all sound ([ config guest ] ++ containers);
    "the target starts the service" = has (unit config "run-benchmarks.target") "Requires=run-benchmarks.service";
    "the service runs run-benchmarks" = has (unit config "run-benchmarks.service") "ExecStart=${installed "run-benchmarks"}/bin/run-benchmarks";
    "run-benchmarks runs the installed tare" = has (installed "run-benchmarks").text "${installed "tare"}/bin/tare";
    "tare reads the manifest" = has (installed "tare").text "${tare.manifest}";
    "it runs at boot, as tare.toml says" = config.systemd.timers.run-benchmarks.timerConfig.Unit == "tare-boot.service" && tare.settings.start_at_boot
      && all (name: has (unit config name) "TARE_CARD_CONFIG=${dirOf tare.settings.results}/tare.toml") [ "tare-boot.service" "run-benchmarks.service" ];
    "no other timer runs" = !config.systemd.units."timers.target".enable;
    "a switch does not start it again" = has (unit config "run-benchmarks.target") "X-OnlyManualStart=true";
    "it finds the system's own engines" = manifest.engines ? "docker:installed" && has (unit config "run-benchmarks.service") "/run/current-system/sw/bin";
    "results go to a mounted FAT partition" =
      let partition = config.fileSystems.${dirOf tare.settings.results}; in partition.fsType == "vfat" && !elem "noauto" partition.options;
    "the payload is the Debian-based image's" = manifest.payload == "${(target.manifest { benchmarks = target.light; platforms = [ ]; }).payload}";
    "the runner has its engines" = all (engine: manifest.engines ? ${engine}) [ "podman" "docker" "nspawn" "microvm" ];
    "it has the guests that the studies name" = all (engine: manifest.engines ? ${engine}) [ "kvm" "kvm:qcow2" "kvm:partition" ];
    "those are microvm.nix's, on its own kernel" = has manifest.paths.system "microvm-store-disk" && has manifest.paths.kernel "${config.boot.kernelPackages.kernel}/";
    "an image for a study has its large benchmarks" = elem "blender" outputs.nixos."image-${name}".for.lsbs.config.services.tare.benchmarks;
    "the guest and the containers run the benchmarks, and end" = all
      (machine: elem "multi-user.target" machine.systemd.targets.run-benchmarks.wantedBy && has (unit machine "run-benchmarks.service") "SuccessAction=poweroff")
      ([ guest ] ++ containers);
    "Podman, Docker and k3s are installed" = config.virtualisation.podman.enable && config.virtualisation.docker.enable && config.services.k3s.enable;
    "nspawn is installed" = config.systemd.package.withNspawn;
    "no daemon of theirs starts at boot" = config.systemd.services.k3s.wantedBy == [ ] && config.systemd.services.docker.wantedBy == [ ];
    "the kernel arguments are the shared ones" = all (one: elem one config.boot.kernelParams) (settings.kernelArguments.host ++ target.host.kernelArguments);
    "the sysctls are the shared ones" = all (key: config.boot.kernel.sysctl.${key} == settings.sysctls.${key}) (attrNames settings.sysctls);
    "nobody has a password" = all noPassword ([ config guest ] ++ containers);
    "SSH takes only keys" = with config.services.openssh.settings; !PasswordAuthentication && !KbdInteractiveAuthentication;

    "the guest has the host's kernel" = microvm.kernel.drvPath == config.boot.kernelPackages.kernel.drvPath;
    "the guest has the papers' CPUs and memory" = microvm.vcpu == target.host.guest.cpus && microvm.mem == target.host.guest.memory;
    "the guest has the host's CPU model" = microvm.cpu == null;
    "the guest never falls back to emulation" = microvm.qemu.machineOpts.accel == "kvm";
    "the guest's disk has no cache" = map (volume: [ volume.direct volume.serial ]) microvm.volumes == [ [ true settings.guest.scratchDisk ] ];
    "the guest's disk has native I/O" =
      let letters = map (volume: volume.letter) ((import "${guestRunner.source}/lib" { inherit lib; }).withDriveLetters microvm); in
      any (letter: elem "drive.vd${letter}.aio=native" microvm.qemu.extraArgs) letters;
    "the guest runs the same agent" = has (unit guest "tare-guest.service") "${(import ../../guests/image { inherit (target) pkgs; }).agent}/bin/tare-guest";
    "the guest has run-benchmarks.target" = has (unit guest "run-benchmarks.service") "${(target.holding target.light).runInPlace}/bin/run-benchmarks";
  };

  broken = filter (claim: !claims.${claim}) (attrNames claims);
in
if broken != [ ] then throw "Not true of ${name}: ${concatStringsSep "; " broken}."
else ''
  ${name}: ${toString (builtins.length (attrNames claims))} assertions hold, against NixOS ${config.system.nixos.release}
  nixos.image-${name} ${outputs.nixos."image-${name}".drvPath}
  nixos.guest-${name} ${guestRunner.drvPath}
  nixos.oci-${name} ${outputs.nixos."oci-${name}".drvPath}
  nixos.nspawn-${name} ${outputs.nixos."nspawn-${name}".drvPath}
  nixosConfigurations.${name} ${config.system.build.toplevel.drvPath}
''

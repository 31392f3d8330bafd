# A host's flashable disk image: a FAT boot partition, the read-only system, and a data partition that grows.
{ pkgs, host, installed, isRealtime ? false }:
let
  settings = import ../../nix/os/settings.nix;
  debian = import ../../nix/os/debian { inherit pkgs isRealtime; };

  prepare = pkgs.program "tare-prepare" { PATH = pkgs.path [ (pkgs.set "grow") (pkgs.set "namespaces") pkgs.shell ]; } ./prepare.sh;
  xen =
    if host.arch == "amd64" && host.boot == "efi" then import ./xen.nix { inherit pkgs installed; }
    else { units = { }; links = { }; bootFiles = _: { }; };
  wanted = name: { "etc/systemd/system/multi-user.target.wants/${name}" = "/lib/systemd/system/${name}"; };

  system = debian.make {
    name = "host-${host.name}";
    kind = "host";
    units = settings.units.runBenchmarks "${installed.runBenchmarks}/bin/run-benchmarks" // xen.units // {
      "tare-boot.service" = {
        Unit = { Description = "Apply the settings on the boot partition"; Before = "run-benchmarks.service ssh.service"; };
        Service = {
          Type = "oneshot";
          RemainAfterExit = true;
          ExecStartPre = "${prepare}/bin/tare-prepare";
          ExecStart = "${installed.atBoot}/bin/tare-at-boot";
          StandardOutput = "journal+console";
        };
      };
      "ssh.service" = {
        Unit.Description = "OpenSSH server";
        Service = {
          ExecStartPre = "/usr/bin/ssh-keygen -A";
          ExecStart = "/usr/sbin/sshd -D";
          RuntimeDirectory = "sshd";
          KillMode = "process";
        };
      };
    };
    files = {
      "etc/ssh/sshd_config" = ''
        PermitRootLogin prohibit-password
        AuthenticationMethods publickey
        PasswordAuthentication no
        Subsystem sftp internal-sftp
      '';
      "etc/systemd/network/wired.network" = "[Match]\nType=ether\nKind=!*\nName=!vif*\n[Network]\nDHCP=yes\n";
    };
    links = wanted "systemd-networkd.service" // xen.links // {
      "etc/systemd/system/multi-user.target.wants/tare-boot.service" = "/etc/systemd/system/tare-boot.service";
      "etc/systemd/system/default.target" = "/lib/systemd/system/multi-user.target";
      "usr/bin/tare" = "${installed.tare}/bin/tare";
      "usr/bin/run-benchmarks" = "${installed.runBenchmarks}/bin/run-benchmarks";
    };
  };

  # The data partition's UUID follows from the system, so that the initrd finds its own disk among others.
  digest = builtins.hashString "sha256" "${system.image}";
  uuid = builtins.concatStringsSep "-" (builtins.match "(.{8})(.{4})(.{4})(.{4})(.{12}).*" digest);
  cmdline = toString (settings.kernelArguments.host ++ host.kernelArguments ++ [ "tare.data=${uuid}" ]);

  initrd =
    if host.arch != "amd64" then system.initrd
    else pkgs.run "initrd-with-microcode" { inherit (system) initrd; firmware = pkgs.root "microcode" pkgs.sets.microcode; tools = [ (pkgs.native.set "disks") ]; } ./microcode.sh;

  boot = import (./. + "/${host.boot}.nix") { inherit pkgs cmdline; inherit (debian) linux; };

  # What disk.sh needs. A check can assemble a disk from this too, without keeping a copy of it in the store.
  ingredients = {
    tools = [ (pkgs.native.set "disks") ];
    GCONV_PATH = pkgs.native.charsets;
    inherit uuid;
    inherit (boot) table;
    squashfs = system.image;
    # Pairs of a name on the boot partition and its source.
    bootFiles = builtins.concatLists (builtins.attrValues (builtins.mapAttrs (name: source: [ name source ])
      (boot.files // xen.bootFiles cmdline // { vmlinuz = system.kernel; inherit initrd; "tare.toml" = ./tare.toml; })));
  };
in
pkgs.run "tare-${host.name}${if isRealtime then "-realtime" else ""}.img" ingredients ./disk.sh // { inherit cmdline ingredients initrd; inherit (system) kernel; deviceTree = boot.deviceTree or null; }

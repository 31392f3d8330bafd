# What a NixOS host image adds to the module. `boot` is where its FAT partition is mounted.
{ host, system, boot, benchmarks }:
{ lib, ... }: {
  services = {
    tare = {
      enable = true;
      host = host.name;
      inherit benchmarks;
      builder = system;
      card = boot;
      tuning = true;
      runAtBoot = lib.mkDefault true;
      resultsDir = lib.mkDefault "${boot}/results";
    };
    k3s.enable = true;
    openssh = {
      enable = true;
      authorizedKeysFiles = [ "${boot}/%u.pub" ];
      settings = {
        PasswordAuthentication = false;
        KbdInteractiveAuthentication = false;
        PermitRootLogin = "prohibit-password";
      };
    };
  };

  networking.hostName = host.name;
  boot.kernelParams = lib.mkAfter host.kernelArguments;
  hardware.enableAllHardware = true;

  # For `podman:installed` and `docker:installed`, and for use by hand. Their daemons would disturb a run, so none starts at boot.
  virtualisation = {
    podman.enable = true;
    docker = { enable = true; enableOnBoot = false; };
  };
  systemd = {
    services.k3s.wantedBy = lib.mkForce [ ];
    # This is the name that tare.toml's `ssh_key` starts it by.
    services.sshd.aliases = [ "ssh.service" ];
    # Nothing may wake up during a benchmark.
    targets.timers.enable = false;
  };

  users.users.root.hashedPassword = "*";
}

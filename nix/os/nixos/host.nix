# What a NixOS host image adds to the module. `boot` is where its FAT partition is mounted.
{ host, system, boot }:
{ lib, ... }: {
  services = {
    tare = {
      enable = true;
      host = host.name;
      builder = system;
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

  # For use by hand. Tare measures its own pinned engines, and these daemons would disturb it, so none starts at boot.
  virtualisation = {
    podman.enable = true;
    docker = { enable = true; enableOnBoot = false; };
  };
  systemd.services.k3s.wantedBy = lib.mkForce [ ];

  users.users.root.hashedPassword = "*";
}

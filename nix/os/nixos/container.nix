# A NixOS container that runs the benchmarks where it stands, and then ends.
runBenchmarks:
{ lib, ... }: {
  environment.systemPackages = [ runBenchmarks ];
  documentation.enable = false;
  networking = { hostName = "tare-container"; useDHCP = false; };
  services.openssh.enable = false;
  users.users.root.hashedPassword = "*";
  users.users.root.initialHashedPassword = lib.mkForce null;

  systemd = lib.mkMerge [
    (import ./units.nix ((import ../settings.nix).units.runBenchmarks "${runBenchmarks}/bin/run-benchmarks"))
    (import ./run-and-end.nix)
    {
      tmpfiles.rules = [ "d /scratch" ];
      # Nothing may wake up during a benchmark.
      targets.timers.enable = false;
    }
  ];
}

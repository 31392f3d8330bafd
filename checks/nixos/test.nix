# Boots a NixOS machine with the module, and runs the smoke study through its target.
{ inputs, module, system }:
let
  pkgs = import inputs.nixpkgs { inherit system; config = { }; overlays = [ ]; };
in
pkgs.testers.runNixOSTest {
  name = "tare";

  nodes.machine = {
    imports = [ module ];
    virtualisation = { memorySize = 3072; diskSize = 8192; cores = 2; };
    services.tare = {
      enable = true;
      study = "smoke";
      engines = [ "podman" "docker" "nspawn" ];
      settings.platforms = [ "podman" "docker" "nspawn" ];
    };
  };

  testScript = ''
    machine.wait_for_unit("multi-user.target")
    machine.succeed("systemctl start run-benchmarks.target", timeout=1800)
    assert len(machine.succeed("cat /var/lib/tare/001-smoke/problems.csv").splitlines()) == 1
    for platform in ("native", "podman", "docker", "nspawn"):
        machine.succeed(f"grep ,{platform},sysbench-cpu, /var/lib/tare/001-smoke/samples.csv")
    machine.succeed("test -s /var/lib/tare/001-smoke/report.html")
  '';
}

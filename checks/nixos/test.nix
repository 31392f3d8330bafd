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
      # `tcg` boots the same guest as `kvm`, and needs no virtualization inside the test's own.
      engines = [ "podman" "docker" "nspawn" "tcg" ];
      settings = { platforms = [ "podman" "docker" "nspawn" "tcg" "tcg:disk=qcow2" ]; guest_memory = 1024; };
    };
  };

  testScript = ''
    import json

    machine.wait_for_unit("multi-user.target")
    machine.succeed("systemctl start run-benchmarks.target", timeout=3600)
    assert len(machine.succeed("cat /var/lib/tare/001-smoke/problems.csv").splitlines()) == 1
    for platform in ("native", "podman", "docker", "nspawn", "tcg", "tcg:disk=qcow2"):
        machine.succeed(f"grep ,{platform},sysbench-cpu, /var/lib/tare/001-smoke/samples.csv")
    journal = map(json.loads, machine.succeed("cat /var/lib/tare/001-smoke/journal.jsonl").splitlines())
    kernels = {entry["facts"]["kernel"] for entry in journal if entry["type"] == "launch"}
    assert kernels == {machine.succeed("uname -r").strip()}
    machine.succeed("test -s /var/lib/tare/001-smoke/report.html")
  '';
}

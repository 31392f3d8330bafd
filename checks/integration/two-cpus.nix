# What test_neighbours.py boots: a small system with cpusets, whose only service is two-cpus.sh.
lab:
let
  target = lab.hosts.x86;
  inherit (target) pkgs;
  # The report is made outside, where that is quick.
  inherit ((target.holding [ "sysbench-cpu" ]).installedParts "python-runner" [ "cli" "runner" ] [ "podman" ]) tare;
in
import ./one-service.nix pkgs "two-cpus" { TARE = "${tare}/bin/tare"; } ./two-cpus.sh

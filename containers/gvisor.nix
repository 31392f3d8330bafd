{ pkgs, isolation, ... }:
let
  shared = import ./shared/oci.nix { inherit pkgs; };
  dockerd = import ./shared/dockerd.nix { inherit pkgs isolation; };
  runsc = pkgs.root "runsc" { packages = [ "runsc" ]; };
  runtime = pkgs.program "runsc" { RUNSC = "${runsc}/usr/bin/runsc"; PATH = pkgs.path [ pkgs.shell ]; } ./scripts/runsc.sh;
  engine = dockerd.engine { runtimes.runsc = "${runtime}/bin/runsc"; options = [ "--runtime=runsc" ]; };
in
{
  gvisor = engine // {
    description = "gVisor as Docker's runtime, on the ${pkgs.byEra { debian-12 = "ptrace"; debian-13 = "systrap"; }} platform, which is this version's default";
    tools = pkgs.madeFrom [ dockerd.root runsc ] runtime;
    state = "gvisor";
    seconds = 3;
    ownKernel = true;
    # gVisor shows a container no cgroup and no overlay, so limits and storage could not be verified.
    parameters = { };
    inspect = engine.inspect ++ [ [ "${runtime}/bin/runsc" "--describe" ] ];
    stock = {
      cgroups.facts.gvisor_cgroups = "on";
      "its own network stack".facts.gvisor_network = "sandbox";
    };
    publish = shared.publish "";
    device = null;
    realtime = [ ];
    remedy = "It needs what Docker needs, and a kernel that allows ptrace.";
  };
}

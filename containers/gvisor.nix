{ pkgs, isolation, ... }:
let
  shared = import ./shared/oci.nix { inherit pkgs; };
  dockerd = import ./shared/dockerd.nix { inherit pkgs isolation; };
  runsc = pkgs.root "runsc" { packages = [ "runsc" ]; };
  platform = pkgs.byEra { debian-12 = "ptrace"; debian-13 = "systrap"; };
  runtime = pkgs.program "runsc" { RUNSC = "${runsc}/usr/bin/runsc"; PLATFORM = platform; PATH = pkgs.path [ pkgs.shell ]; } ./scripts/runsc.sh;
  engine = dockerd.engine { runtimes.runsc = "${runtime}/bin/runsc"; options = [ "--runtime=runsc" ]; };

  # runsc.sh reads these files.
  choose = name: value: { beside = [ "sh" "-c" "echo ${value} >/run/runsc-${name}" ]; facts."gvisor_${name}" = value; };
in
{
  gvisor = engine // {
    description = "gVisor as Docker's runtime, on the ${platform} platform, which is this version's default";
    tools = pkgs.madeFrom [ dockerd.root runsc ] runtime;
    state = "gvisor";
    seconds = 3;
    ownKernel = true;
    # gVisor shows a container no cgroup and no overlay, so limits and storage could not be verified.
    parameters = {
      inherit (dockerd) proxy;
      platform = {
        description = "How gVisor catches system calls";
        values = {
          ${platform} = choose "platform" platform;
          kvm = choose "platform" "kvm" // { requires = [{ need = "device"; name = "/dev/kvm"; remedy = "Measure it without platform=kvm."; }]; };
        };
        mechanism = {
          title = "gVisor's platform ${platform}";
          off = "kvm";
          mayFail = true;
          advice = "let gVisor catch system calls by KVM";
          how = "`--platform=kvm` among the `runtimeArgs` of runsc in /etc/docker/daemon.json";
          givesUp = "none in isolation, but gVisor needs /dev/kvm";
        };
      };
      netstack = {
        description = "Whether gVisor's own network stack carries the traffic, or the machine's";
        values = { on.facts.gvisor_network = "sandbox"; off = choose "network" "host"; };
        mechanism = {
          title = "the network stack of gVisor";
          off = "off";
          facts.gvisor_network = "sandbox";
          lacking = "this gVisor cannot start its own network stack on this kernel, so it ran with the kernel's";
          advice = "let the machine's kernel carry the traffic";
          how = "`--network=host` among the `runtimeArgs` of runsc in /etc/docker/daemon.json";
          givesUp = "the workload's sockets are those of the machine's kernel, so more of its bugs are within reach";
        };
      };
    };
    inspect = engine.inspect ++ [ [ "${runtime}/bin/runsc" "--describe" ] ];
    stock = {
      cgroups.facts.gvisor_cgroups = "on";
      "its own network stack" = { facts.gvisor_network = "sandbox"; unless = [ "netstack=off" ]; };
    };
    publish = shared.publish "";
    device = null;
    realtime = [ ];
    remedy = "It needs what Docker needs, and a kernel that allows ptrace.";
  };
}

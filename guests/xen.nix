{ pkgs, ... }:
let
  inherit (import ./xen/packages.nix { inherit pkgs; }) hypervisor tools;
  settings = (import ../nix/os/settings.nix).guest;

  script = name: env: file:
    "${pkgs.program name (env // { PATH = pkgs.path [ tools (pkgs.set "namespaces") pkgs.shell ]; }) file}/bin/${name}";
  keeper = script "xen-keeper" { } ./xen/keeper.sh;
  launcher = script "xen-guest"
    {
      HOTPLUG = script "xen-hotplug" { } ./xen/hotplug.sh;
      MAC = settings.mac;
      TCP_PORT = toString settings.xen.port;
      SYSTEM_DISK = settings.xen.systemDisk;
      SCRATCH_DISK = settings.xen.scratchDisk;
    } ./xen/guest.sh;

  underXen = { need = "hypervisor"; name = "xen"; cause = "this machine is not booted under Xen"; };

  onX86 = dom0: guest: {
    requires = [{ need = "root"; } underXen];
    tools = pkgs.madeFrom [ hypervisor tools ] tools;
    paths = contents:
      let system = (import ./image { inherit pkgs; }).make { name = "guest"; inherit contents; }; in
      { inherit (system) kernel initrd cmdline; system = system.image; };
    keeper = { start = [ keeper "start" "$run" dom0 guest ]; undo = [ keeper "undo" "$run" ]; };
    run = [ launcher "--run=$run" "--state=$state" "--disk-mib=$guest_disk" "--cpus=${guest}" "--memory=$guest_memory" "--memory-percent=$guest_memory_percent" ]
      ++ [ "--kernel=$kernel" "--initrd=$initrd" "--system=$system" "--cmdline=$cmdline" "--" ];
    remedy = "It needs the x86 image's Xen entry, --baseline with a run booted without Xen, and the CPUs and memory that it asks for. `xen = true` in tare.toml does both boots.";
  };

  elsewhere = {
    tools = { packages = [ ]; versions = { }; };
    paths = _: { };
    run = [ ];
    requires = [{ need = "impossible"; cause = "Tare has Xen only for x86"; } { need = "root"; } underXen];
    remedy = "Measure it on an x86 machine.";
  };

  variant = description: dom0: guest: {
    inherit description;
    kind = "guest";
    state = "xen";
    seconds = 10;
    cgroups = "none: the hypervisor schedules it";
    enter = [ ];
  } // (if pkgs.arch == "amd64" then onX86 dom0 guest else elsewhere);

  sized = dom0: guest: variant "A Xen guest with ${guest} CPUs, beside a dom0 with ${dom0}" dom0 guest;
in
{
  xen = variant "A Xen PVH guest, on a machine booted under Xen. --dom0-cpus and --guest-cpus size the two" "$dom0_cpus" "$guest_cpus";
  "xen:2-2" = sized "2" "2";
  "xen:2-4" = sized "2" "4";
  "xen:4-4" = sized "4" "4";
}

# What the engines that boot a guest under QEMU share: the launcher, and its options.
{ pkgs }:
let
  settings = (import ../../nix/os/settings.nix).guest;
  helpers = [
    (pkgs.program "host-cpu" { } ../scripts/host-cpu.sh)
    (pkgs.program "pin-cpus" { } ../scripts/pin-cpus.sh)
    (import ../../nix/sandbox { inherit pkgs; }).listCpus
  ];
  pathWith = tools: pkgs.path (tools ++ helpers ++ [ (pkgs.set "namespaces") pkgs.shell ]);

  launcher = tools: pkgs.program "guest"
    {
      PATH = pathWith tools;
      CONSOLE = pkgs.board.console;
      DISK_OPTIONS = "cache=${settings.disk.cache},aio=${settings.disk.aio}";
      SYSTEM_DISK = settings.systemDisk;
      SCRATCH_DISK = settings.scratchDisk;
      PORT = settings.port;
      MAC = settings.mac;
    } ../scripts/qemu.sh;
in
{
  inherit pathWith;
  command = { tools ? [ ], options }: [ "${launcher tools}/bin/guest" "--state=$state" "--disk-mib=$guest_disk" "--cpus=$guest_cpus" "--memory=$guest_memory" "--memory-percent=$guest_memory_percent" "--may-pin=$guest_may_pin" "$staying" ] ++ options ++ [ "--" ];
}

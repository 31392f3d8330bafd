# Guest systems, and the program that boots one for a single command.
{ pkgs }:
let
  inherit (import ../../nix/lib/prelude.nix) mapAttrsToList;
  settings = import ../../nix/os/settings.nix;
  debian = import ../../nix/os/debian { inherit pkgs; };
in
rec {
  agent = pkgs.program "tare-guest"
    {
      PATH = pkgs.path [ (pkgs.set "namespaces") (pkgs.set "mkfs") pkgs.shell ];
      DELEGATE = (import ../../nix/sandbox { inherit pkgs; }).lab.delegate;
      MODULES = toString settings.modules;
      SYSCTLS = toString (mapAttrsToList (key: value: "${key}=${toString value}") settings.sysctls);
      SYSTEM_DISK = settings.guest.systemDisk;
      SCRATCH_DISK = settings.guest.scratchDisk;
      PORT = settings.guest.port;
      XEN_SCRATCH_DISK = settings.guest.xen.scratchDisk;
      XEN_PORT = toString settings.guest.xen.port;
      MAC = settings.guest.mac;
    } ./agent.sh;

  units = runBenchmarks: settings.units.guestAgent "${agent}/bin/tare-guest"
    // (if runBenchmarks == null then { } else settings.units.runBenchmarks "${agent}/bin/tare-guest ${runBenchmarks}/bin/run-benchmarks");

  # A folder with kernel, initrd, system.img and cmdline. The system holds the closures of the `contents`.
  make = { name, contents ? [ ], runBenchmarks ? null }:
    let
      system = debian.make {
        inherit name;
        kind = "guest";
        files."etc/tare-contents" = toString contents;
        units = units runBenchmarks;
        links = if runBenchmarks == null then { } else { "usr/bin/run-benchmarks" = "${runBenchmarks}/bin/run-benchmarks"; };
      };
      parts = system // { cmdline = toString settings.kernelArguments.guest; };
    in
    pkgs.run name parts ''
      mkdir $out; cd $out
      ln -s $kernel kernel; ln -s $initrd initrd; ln -s $image system.img; echo $cmdline >cmdline
    '' // parts;
}

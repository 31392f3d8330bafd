# NixOS has no /usr/bin or /lib. Runs the guest's agent, the runner and the payload in QEMU on a root like that.
{ pkgs, manifest, parsers }:
let
  settings = import ../../nix/os/settings.nix;
  guests = import ../../guests/image { inherit pkgs; };

  runner = import ./runner.nix { inherit pkgs manifest parsers; } {
    host = "bare-root";
    platforms = [ "native" "podman" ];
    benchmarks = [ "sysbench-cpu" "ping" ];
  };

  # It needs no engine to show that a sandbox opens without root.
  asUser = pkgs.program "as-user" { HOME = "/state/user"; } [
    "${pkgs.set "namespaces"}/bin/setpriv"
    "--reuid=1000"
    "--regid=1000"
    "--clear-groups"
    "${import ./runner.nix { inherit pkgs manifest parsers; } { host = "bare-root"; platforms = [ "native" ]; benchmarks = [ "ping" ]; }}/bin/runner"
  ];

  enter = pkgs.program "bare-root"
    {
      PATH = pkgs.path [ guests.agent (pkgs.set "namespaces") pkgs.shell ];
      SHELL_TOOLS = pkgs.shell;
      MODULES = toString settings.modules;
    } ./bare-root-enter.sh;

  system = (import ../../nix/os/debian { inherit pkgs; }).make {
    name = "bare-root";
    kind = "guest";
    files."etc/tare-contents" = "${runner} ${asUser}";
    units = settings.units.guestAgent "${pkgs.set "namespaces"}/bin/unshare --mount ${enter}/bin/bare-root";
  };
in
pkgs.run "bare-root"
{
  inherit (system) kernel initrd image;
  inherit (pkgs.board) machine cpu console;
  inherit (settings.guest) mac;
  inherit runner asUser;
  tools = [ (pkgs.set "qemu-${pkgs.arch}") ];
} ./bare-root.sh

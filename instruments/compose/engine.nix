# Gives Tare's own Podman what only the services of a Compose file need.
{ pkgs }:
engine:
let
  before = line: [ "${pkgs.shell}/bin/sh" "-ec" ''${line}; exec "$@"'' "sh" ];
  busybox = "${pkgs.shell}/bin/busybox";

  folder = "/etc/containers/containers.conf.d";
  settings = pkgs.file "dns.conf" ''
    [engine]
    helper_binaries_dir = ["/usr/lib/podman", "/usr/libexec/podman", "${pkgs.set "podman-dns"}/bin"]
  '';
  withDns = engine.enter ++ before "${busybox} mkdir -p ${folder}; ${busybox} cp ${settings} ${folder}/dns.conf";

  # A port is published under its number inside, which is often 80. The setting belongs to the sandbox's network.
  withLowPorts = before "echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start" ++ engine.enter;
in
if engine.client != "podman" || engine.onMachine then engine
else engine // { enter = if engine.connects then withDns else withLowPorts; }

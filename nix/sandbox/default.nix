# The shell half of the runner: the agent that runs inside every platform, and the namespaces around it.
{ pkgs }:
let
  namespaces = pkgs.set "namespaces";
  script = name: file: "${pkgs.program name {PATH = pkgs.path [namespaces pkgs.shell];} file}/bin/${name}";

  room = script "room" ./room.sh;

  # It leaves PATH alone, since the command that it runs may be a guest's agent.
  delegate = "${pkgs.program "delegate" {
    UNSHARE = "${namespaces}/bin/unshare";
    MOUNT = "${namespaces}/bin/mount";
    UMOUNT = "${namespaces}/bin/umount";
    BUSYBOX = "${pkgs.shell}/bin/busybox";
  } ./delegate.sh}/bin/delegate";

  listCpus = pkgs.program "tare-list-cpus" { } ./list-cpus.sh;

  accounts = {
    "etc/passwd" = "root:x:0:0:root:/tmp:/bin/sh\nnobody:x:65534:65534:nobody:/tmp:/bin/sh\n";
    "etc/group" = "root:x:0:\nnogroup:x:65534:\n";
    "etc/hosts" = "127.0.0.1 localhost\n";
    "etc/resolv.conf" = "";
  };
in
{
  inherit script accounts listCpus;

  agent = pkgs.join "agent" [
    (pkgs.program "tare-agent" { } ./agent.sh)
    (pkgs.program "tare-facts" { } ./facts.sh)
    (pkgs.program "tare-cpu-facts" { } ./cpu-facts.sh)
    listCpus
    (pkgs.program "tare-neighbour" { } ./neighbour.sh)
  ];

  # The start of a command line that runs the rest with `root` as its root.
  room = root: [ "${namespaces}/bin/unshare" "--mount" room "${root}" "/state" "/scratch" ];

  # The same with a first process of its own, for an engine that takes that process's cgroup for the root of its own.
  roomAsInit = root: [ "${namespaces}/bin/unshare" "--mount" "--pid" "--kill-child" room "${root}" "/state" "/scratch" ];

  # A command line that finds its programs in such a root, and nowhere else.
  inRoom = command: [ "${pkgs.shell}/bin/env" "PATH=/usr/sbin:/usr/bin" ] ++ command;

  # For an engine whose root is a plain folder.
  unpacked = {
    load = [ [ "rm" "-rf" "$state/root" ] [ "mkdir" "-p" "$state/root" ] [ "tar" "-xf" "$rootfs" "-C" "$state/root" ] ];
    keepsWrites = true;
  };

  lab = {
    setpriv = "${namespaces}/bin/setpriv";
    unshare = "${namespaces}/bin/unshare";
    nsenter = "${namespaces}/bin/nsenter";
    ip = "${namespaces}/bin/ip";
    blkid = "${namespaces}/bin/blkid";
    network = script "network" ./network.sh;
    machineLink = script "machine-link" ./machine-link.sh;
    inherit delegate room;
    root = (import ../../containers/image { inherit pkgs; }).tree pkgs.shell;
  };
}

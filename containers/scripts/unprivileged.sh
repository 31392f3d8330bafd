#!/bin/sh
# Usage, in a room: unprivileged STATE COMMAND...
# Runs the command as nobody, with STATE as its home.
set -eu
export HOME="$1" XDG_RUNTIME_DIR=/run/user USER=nobody
shift
mkdir -p "$HOME"
mkdir -m 700 "$XDG_RUNTIME_DIR"

if grep -q 4294967295 /proc/self/uid_map; then
  # The room gets the device with the mode that udev gives it. The machine's own node stays as it is.
  if [ -c /dev/net/tun ]; then
    mount -t tmpfs -o mode=755 net /dev/net
    mknod -m 666 /dev/net/tun c 10 200
  fi
  # Each user of a machine has a range of further users, and two set-user-ID programs that map them.
  echo nobody:100000:65536 | tee /etc/subuid >/etc/subgid
  for program in newuidmap newgidmap; do
    [ -e /usr/bin/$program ] || continue
    cp /usr/bin/$program /run/$program
    chmod 4755 /run/$program
    mount --bind /run/$program /usr/bin/$program
  done
  # This stands for the cgroup that systemd delegates to each user.
  if [ ! -e /run/without-cgroups ]; then
    group=/sys/fs/cgroup/rootless
    mkdir -p $group/agent
    sed 's/[^ ]*/+&/g' $group/cgroup.controllers >$group/cgroup.subtree_control
    chown -R 65534:65534 $group
    echo $$ >$group/agent/cgroup.procs
  fi
  chown 65534:65534 "$HOME" "$XDG_RUNTIME_DIR"
  exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
fi

# This root is a user namespace's, and already has no privilege.
if ! [ -r /dev/net/tun ] || ! [ -w /dev/net/tun ]; then
  echo "this user cannot open /dev/net/tun"
  exit 1
fi
exec unshare --map-user=65534 --map-group=65534 "$@"

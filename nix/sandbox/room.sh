#!/bin/sh
# Usage, in a new mount namespace: room TREE STATE SCRATCH COMMAND...
# Runs the command with TREE as its root. Of the machine, only the store, /dev and the two folders stay in sight.
set -eu
tree=$1 state=$2 scratch=$3
shift 3

new=$state/room
mkdir -p "$new"
mount -t tmpfs -o mode=755 room "$new"
cd "$new"
mkdir -p dev proc sys run/lock state scratch nix/store var/lib .old
mkdir -m 1777 tmp var/tmp
ln -s ../run var/run

for entry in bin sbin lib lib64 etc; do
  [ ! -e "$tree/$entry" ] || cp -RP "$tree/$entry" .
done
chmod -R u+w etc
mkdir usr
# Without root, a mount may not drop the options that it came with, and NixOS mounts its store with these.
mount --bind -o ro,nosuid,nodev "$tree/usr" usr
mount --rbind /nix/store nix/store
mount --rbind /dev dev
[ ! -d dev/shm ] || mount -t tmpfs shm dev/shm
mount --bind "$state" state
mount --bind "$scratch" scratch
mount -t proc proc proc
mount -t sysfs sysfs sys
# Engines insist on seeing cgroups. Unless delegate.sh has given them some of their own, they may only look.
mount -t cgroup2 cgroup2 sys/fs/cgroup
grep -qx 0::/tare-agent /proc/self/cgroup || mount -o remount,bind,ro sys/fs/cgroup

pivot_root . .old
cd /
umount --lazy /.old
exec "$@"

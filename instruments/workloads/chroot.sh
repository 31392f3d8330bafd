#!/bin/sh
# Usage: chroot ROOT [--device=PATH | --volume=FOLDER:TARGET]... COMMAND...
# Runs the command with ROOT as its root, and the processes and scratch disk of the sandbox outside. It can do the
# machine no more harm than a container's could, and no overlay, filter or bridge is in its way.
set -eu
if [ "$1" != --private ]; then exec unshare --mount "$0" --private "$@"; fi
root=$2
shift 2

mount --rbind "$root" "$root"
cd "$root"
for folder in proc sys scratch; do
  [ ! -d /$folder ] || mount --rbind /$folder $folder
done

protect() { mount --bind "$1" "$1" && mount -o remount,bind,ro "$1"; }
for entry in sys sysrq-trigger irq bus fs acpi scsi; do
  [ ! -e proc/$entry ] || protect proc/$entry
done
mount -o remount,bind,ro sys
mount -o remount,bind,ro sys/fs/cgroup

# A /dev of its own, with a /dev/shm that goes when it ends.
mount -t tmpfs -o mode=755,nosuid dev dev
mkdir dev/shm dev/pts
mount -t tmpfs -o nosuid,nodev shm dev/shm
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

lend() {
  if [ -d "$1" ]; then mkdir -p ".$1"; else mkdir -p ".${1%/*}" && : >".$1"; fi
  mount --bind "$1" ".$1"
}
for name in null zero full random urandom tty; do lend /dev/$name; done
while :; do
  case $1 in
  --device=*) lend "${1#*=}" ;;
  --volume=*)
    volume=${1#*=}
    # A link on the way to the target leads to a place inside the root.
    # shellcheck disable=SC2016 # The inner shell expands it.
    target=$(busybox chroot . sh -c 'if [ "$1" ]; then mkdir -p "${0%/*}/" && : >>"$0"; else mkdir -p "$0"; fi && realpath "$0"' \
      "${volume#*:}" "$([ -d "${volume%%:*}" ] || echo file)")
    # A folder that is read-only outside stays so.
    mount --rbind "${volume%%:*}" ".$target"
    ;;
  *) break ;;
  esac
  shift
done

# Moved over the old root, the new one has no way out. The capabilities are Docker's, without making devices.
mount --move . /
kept=+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service,+net_raw,+sys_chroot,+audit_write,+setfcap
exec setpriv --inh-caps=-all --bounding-set=-all,$kept busybox chroot . "$@"

#!/bin/sh
# Usage, in a room: nspawn-cgroup prepare COMMAND..., and then nspawn-cgroup enter NAME COMMAND...
# nspawn cannot run without somewhere to write cgroup.procs.
set -eu
verb=$1
shift

if grep -q name=systemd /proc/self/cgroup; then version=1; else version=2; fi
case $verb-$version in
prepare-1)
  # With cgroup v1 it accepts plain files.
  mount -t tmpfs cgroup /sys/fs/cgroup
  mkdir /sys/fs/cgroup/systemd
  for group in payload supervisor; do
    mkdir /sys/fs/cgroup/systemd/$group
    touch /sys/fs/cgroup/systemd/$group/cgroup.procs
  done
  ;;
prepare-2)
  export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1
  mount -o remount,bind,rw /sys/fs/cgroup
  ;;
enter-1) shift ;;
enter-2)
  # This stands for the scope that systemd would give it. Only if it is alone there can it pass controllers on.
  read -r unique </proc/sys/kernel/random/uuid
  mkdir "/sys/fs/cgroup/$1-$unique"
  echo $$ >"/sys/fs/cgroup/$1-$unique/cgroup.procs"
  shift
  ;;
esac
exec "$@"

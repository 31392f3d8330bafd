#!/bin/sh
# Usage, in a room: nspawn-cgroup NAME COMMAND...
# nspawn cannot run without somewhere to write cgroup.procs.
set -eu
name=$1
shift

if grep -q name=systemd /proc/self/cgroup; then
  # With cgroup v1 it accepts plain files.
  mount -t tmpfs cgroup /sys/fs/cgroup
  mkdir /sys/fs/cgroup/systemd
  for group in payload supervisor; do
    mkdir /sys/fs/cgroup/systemd/$group
    touch /sys/fs/cgroup/systemd/$group/cgroup.procs
  done
else
  # With v2 it gets a group inside the run's own, which the runner removes.
  export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1
  mount -o remount,bind,rw /sys/fs/cgroup
  mkdir -p "/sys/fs/cgroup/$name"
  echo $$ >"/sys/fs/cgroup/$name/cgroup.procs"
fi
exec "$@"

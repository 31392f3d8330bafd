#!/bin/sh
# Usage, as the only process of a cgroup that systemd has delegated: delegate COMMAND...
# Makes that cgroup the root of all that the command sees, and lets engines make cgroups with controllers below it.
set -eu
if [ "$1" != --inside ]; then exec "$UNSHARE" --cgroup --mount "$0" --inside "$@"; fi
shift

"$UMOUNT" /sys/fs/cgroup
"$MOUNT" -t cgroup2 cgroup2 /sys/fs/cgroup
# A cgroup that passes controllers on may hold no process itself. Other scripts know by this name that they have one.
"$BUSYBOX" mkdir /sys/fs/cgroup/tare-agent
echo $$ >/sys/fs/cgroup/tare-agent/cgroup.procs
read -r controllers </sys/fs/cgroup/cgroup.controllers || true
for controller in $controllers; do
  # A controller that the kernel refuses shows later, as a limit that does not take effect.
  echo "+$controller" 2>/dev/null >/sys/fs/cgroup/cgroup.subtree_control || true
done
unset UNSHARE MOUNT UMOUNT BUSYBOX
exec "$@"

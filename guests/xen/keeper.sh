#!/bin/sh
# Usage: xen-keeper start RUN DOM0-CPUS GUEST-CPUS LAB-PID, or xen-keeper undo RUN
# Runs outside a lab. Domains and dom0's CPUs belong to no namespace, so this puts them back when the lab has died.
set -eu
action=$1 run=$2
cpu=/sys/devices/system/cpu
# The CPUs that were switched off. Xenstore forgets them at a reboot, as Linux does.
note=/tool/$run

refuse() {
  echo "$*"
  exit 77
}

# xl writes locks and logs under /var, which is the machine's own out here.
private_xl() {
  unshare --mount sh -ec 'mount -t tmpfs xl /var; mkdir -p /var/lib/xen /var/lock /var/log/xen /var/run/xen; exec xl "$@"' xl "$@"
}

info() { xl info 2>/dev/null | sed -n "s/^$1 *: //p"; }

undo() {
  failed=0
  for domain in $(xl list 2>/dev/null | awk -v ours="$run-" 'index($1, ours) == 1 { print $2 }'); do
    private_xl destroy "$domain" || failed=1
  done
  if off=$(xenstore-read "$note" 2>/dev/null); then
    for number in $off; do echo 1 >"$cpu/cpu$number/online"; done
    xenstore-rm "$note"
  fi
  return $failed
}

if [ ! -e /dev/xen/privcmd ]; then
  [ "$action" = undo ] || refuse "dom0 has no /dev/xen/privcmd"
  exit 0
fi

# The last launch's keeper may still be clearing up.
exec 9>/run/lock/tare-xen
flock --wait 300 9 || refuse "another run is using Xen"
if [ "$action" = undo ]; then
  undo
  exit
fi

dom0=$3 guest=$4 lab=$5
timeout 60 xenstore-read /local/domain/0/name >/dev/null 2>&1 || refuse "xenstored is not running in dom0"
info virt_caps | grep -qw hvm || refuse "Xen finds no VT-x or AMD-V, which a PVH guest needs"
physical=$(info nr_cpus)
online=$(awk '/^processor/ { print $3 }' /proc/cpuinfo)
count=$(echo "$online" | wc -l)
[ "${guest:-1}" -le "$physical" ] || refuse "the guest is to have $guest CPUs, and this machine has $physical"
[ "${dom0:-1}" -le "$count" ] || refuse "dom0 is to have $dom0 CPUs, and it was booted with $count"

trap undo EXIT
# Whatever ends the runner ends the lab, and only then is there something to clear up.
trap '' HUP INT TERM PIPE
surplus=$(echo "$online" | tail -n "+$((${dom0:-$count} + 1))" | xargs)
if [ -n "$surplus" ]; then
  xenstore-write "$note" "$surplus"
  for number in $surplus; do echo 0 >"$cpu/cpu$number/online"; done
fi

# A guest's interface appears in dom0's own network namespace, so the lab needs a way to fetch it from there.
nsenter --target "$lab" --mount --pid sh -ec 'touch /run/dom0-network; mount --no-canonicalize --bind /proc/self/ns/net /run/dom0-network'

echo ready
exec >/dev/null 2>&1
# The kernel ends this with the lab, so nothing has to poll during a benchmark.
nsenter --target "$lab" --pid sleep 2000000000 9>&- || true

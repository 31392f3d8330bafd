#!/bin/sh
# Usage, in a lab that keeper.sh has prepared: xen-guest --OPTION=VALUE... -- COMMAND...
# Boots a domain to run the command on this standard input and output, by the contract in docs/guides/guests.md.
# shellcheck disable=SC2154 # The options and xen.nix set the variables.
set -eu

while [ "$1" != -- ]; do
  name=${1%%=*}
  export "$(echo "${name#--}" | tr - _)=${1#*=}"
  shift
done
shift

refuse() {
  echo "$*"
  exit 77
}

# These are the lab's own folders.
mkdir -p "$state" /etc/xen /var/lib/xen /var/lock /var/log/xen /run/xen
echo 'autoballoon="off"' >/etc/xen/xl.conf
rm -f "$state/disk" "$state/console.log" "$state/domain"

facts=$(xl info)
info() { echo "$facts" | sed -n "s/^$1 *: //p"; }
cpus=${cpus:-$(info nr_cpus)}
# Xen needs some for the guest's page tables.
free=$(($(info free_memory) * 98 / 100 - 16 - 2 * cpus))
if [ -z "$memory" ]; then
  memory=$(($(info total_memory) * memory_percent / 100))
  [ "$memory" -le $free ] || memory=$free
fi
[ "$memory" -le $free ] || refuse "the guest is to have $memory MiB, and Xen has $free MiB free beside dom0"

# A loop device that is detached while it is open goes when its last user does, even after kill -9.
truncate -s "${disk_mib}M" "$state/disk"
scratch=$(losetup --find --show --direct-io=on "$state/disk")
exec 4<"$scratch"
losetup --detach "$scratch"
rm "$state/disk"
root=$(losetup --find --show --read-only "$system")
exec 5<"$root"
losetup --detach "$root"
# Otherwise a disk benchmark would measure dom0's cache.
[ "$(cat "/sys/block/${scratch##*/}/loop/dio")" = 1 ] || refuse "the scratch folder's disk does not allow direct I/O in blocks of 512 bytes"

command=
for word; do command=$command,$(printf %s "$word" | xxd -p | tr -d '\n'); done

domain=$run-$(xxd -p -l 4 /dev/urandom)
cat >"$state/domain.cfg" <<CONFIG
name = "$domain"
type = "pvh"
vcpus = $cpus
memory = $memory
kernel = "$kernel"
ramdisk = "$initrd"
cmdline = "console=hvc0 $cmdline systemd.unit=tare-guest.service tare.depth=1 tare.command=${command#,}"
disk = [
  "vdev=$SYSTEM_DISK,access=ro,format=raw,backendtype=phy,script=$HOTPLUG,target=$root",
  "vdev=$SCRATCH_DISK,access=rw,format=raw,backendtype=phy,no-discard,script=$HOTPLUG,target=$scratch",
]
vif = [ "mac=$MAC,script=$HOTPLUG" ]
# So that the end of its console can still be read.
on_poweroff = "preserve"
on_reboot = "preserve"
on_crash = "preserve"
CONFIG

# hotplug.sh says which number the domain has got.
mkfifo "$state/domain"
(
  read -r number <"$state/domain"
  until terminal=$(xenstore-read "/local/domain/$number/console/tty") && [ -n "$terminal" ]; do sleep 0.1; done
  exec cat "$terminal"
) >"$state/console.log" 2>/dev/null &
console=$!

# A command in the background gets no standard input unless it is given one.
exec 3<&0
nc -l -p "$TCP_PORT" <&3 &
relay=$!

created=yes
xl create -F "$state/domain.cfg" </dev/null >"$state/xl.log" 2>&1 || created=

for _ in $(seq 50); do
  status=$(sed -n 's/.*tare-guest: status \([0-9]*\).*/\1/p' "$state/console.log")
  if [ -n "$status" ] || [ -z "$created" ]; then break; fi
  sleep 0.1
done
[ -z "$status" ] || wait $relay || true
kill $console $relay 2>/dev/null || true
xl destroy "$domain" >>"$state/xl.log" 2>&1 || true

if [ -z "$created" ]; then
  echo "xl could not make the guest:"
  cat "$state/xl.log"
elif [ -z "$status" ]; then
  echo "--- the guest's console"
  cat "$state/console.log"
  echo "the guest stopped before its command ended: $(grep -m1 'Kernel panic' "$state/console.log" || echo 'no panic was logged')"
fi
[ -n "$status" ] || rm "$state/console.log"
exit "${status:-1}"

#!/bin/sh
# The guest's side of the contract in docs/guides/guests.md: sets up the disk and the network, and runs the command.
# shellcheck disable=SC2153,SC2154 # default.nix sets the variables in capitals.
set -eu

argument() { sed -n "s/.*tare\.$1=\([^ ]*\).*/\1/p" /proc/cmdline; }

# Prints the device whose sysfs file holds a value. There is no udev to wait for.
device() {
  value=$1 pattern=$2
  for _ in $(seq 600); do
    # shellcheck disable=SC2086 # It is a glob.
    if found=$(grep -lx "$value" $pattern 2>/dev/null); then
      basename "$(dirname "$found")"
      return
    fi
    sleep 0.05
  done
  echo "tare: the guest has no device named $value" >&2
  return 1
}

# Runs the launcher's command with descriptor 3 as its input and output.
# Through a pipe, because a port can be opened only once and tools open /dev/stdout.
converse() {
  {
    chmod 666 /proc/self/fd/1
    status=0
    for word in $(argument command | tr , ' '); do set -- "$@" "$(echo "$word" | xxd -r -p)"; done
    "$@" <&3 3<&- 2>&1 || status=$?
    echo "tare-guest: status $status" >/dev/console
  } | cat >&3
}

case ${1:-} in
--connected)
  converse 3<&0
  exit
  ;;
--port)
  converse 3<>"$2"
  exit
  ;;
--call)
  nc "198.19.$TARE_DEPTH.1" "$XEN_PORT" -e "$0" --connected
  # Powering off would drop what the launcher has not yet acknowledged: a socket in FIN_WAIT1.
  while awk '$4 == "04"' /proc/net/tcp /proc/net/tcp6 | grep -q ":$(printf %04X "$XEN_PORT") "; do sleep 0.02; done
  exit
  ;;
esac

# The system's own modprobe, which knows where its modules are.
modprobe=$(cat /proc/sys/kernel/modprobe)
# shellcheck disable=SC2086 # A list of names.
"$modprobe" -qa virtio_blk virtio_net virtio_console ext4 $MODULES || true
if grep -qw svm /proc/cpuinfo; then "$modprobe" -q kvm_amd || true; fi
if grep -qw vmx /proc/cpuinfo; then "$modprobe" -q kvm_intel || true; fi
# shellcheck disable=SC2086
sysctl -qew $SYSCTLS 2>/dev/null || true

xen=$(grep -sx xen /sys/hypervisor/type || true)
if [ -n "$xen" ]; then
  "$modprobe" xen-netfront
  scratch=/dev/$(device "DEVNAME=$XEN_SCRATCH_DISK" '/sys/block/*/uevent')
else
  scratch=/dev/$(device "$SCRATCH_DISK" '/sys/block/*/serial')
fi
if ! grep -q ' /disk ' /proc/self/mounts; then
  mke2fs -qF -t ext4 -b 4096 -I 256 -i 16384 -E nodiscard,lazy_itable_init,lazy_journal_init "$scratch"
  mkdir -p /disk /state /scratch
  mount -t ext4 -o noinit_itable "$scratch" /disk
  for folder in state scratch; do
    mkdir /disk/$folder
    mount --bind /disk/$folder /$folder
  done
fi

# Without a command, the guest was started by hand for this service's own arguments.
[ $# = 0 ] || exec "$@"

TARE_DEPTH=$(argument depth)
card=$(device "$MAC" '/sys/class/net/*/address')
ip link set lo up
ip address add "198.19.$TARE_DEPTH.2/24" dev "$card"
ip link set "$card" up
ip route add default via "198.19.$TARE_DEPTH.1"

# A guest inside this one boots from the same disk.
TARE_SYSTEM_DISK=$(grep -lsx "$SYSTEM_DISK" /sys/block/*/serial | sed 's#/sys/block#/dev#; s#/serial##')
export TARE_DEPTH TARE_SYSTEM_DISK

# The engines in this guest get their cgroups below the service's own.
[ -z "$xen" ] || exec "$DELEGATE" "$0" --call
port=/dev/$(device "$PORT" '/sys/class/virtio-ports/*/name')
exec "$DELEGATE" "$0" --port "$port"

#!/bin/sh
# Usage: guest --OPTION=VALUE... -- COMMAND...
# Boots a guest to run the command on this standard input and output, by the contract in docs/guides/guests.md.
# shellcheck disable=SC2154 # The options and qemu.nix set the variables.
set -eu

while [ "$1" != -- ]; do
  name=${1%%=*}
  export "$(echo "${name#--}" | tr - _)=${1#*=}"
  shift
done
shift

# Status 77 tells the runner that this machine cannot do it, as opposed to a guest that failed.
need() {
  [ -r "$1" ] && [ -w "$1" ] && return
  if [ -e "$1" ]; then echo "this user cannot open $1"; else echo "there is no $1"; fi
  exit 77
}
need /dev/net/tun
[ "$accelerator" != kvm ] || need /dev/kvm

if [ "${vhost:-}" = on ]; then
  [ "$accelerator" = kvm ] || { echo "vhost needs KVM, and this guest is emulated" && exit 77; }
  need /dev/vhost-net
elif [ -z "${vhost:-}" ]; then
  if [ "$accelerator" = kvm ] && [ -w /dev/vhost-net ]; then vhost=on; else vhost=off; fi
fi

depth=$((${TARE_DEPTH:-0} + 1))
if [ ! -e /sys/class/net/guest ]; then
  ip tuntap add dev guest mode tap
  ip address add "198.19.$depth.1/24" dev guest
  ip link set guest up
  # For the guests inside this one.
  ip route add 198.19.0.0/16 via "198.19.$depth.2"
  echo 1 >/proc/sys/net/ipv4/ip_forward
fi

mkdir -p "$state"
rm -f "$state/disk" "$state/console.log" "$state/qemu.pid"

# A guest that has been in use has its memory and its disk's blocks already. Where only a boot is timed, getting them
# would be counted in it.
[ "$accelerator" != kvm ] || warm=${warm:-on} pin=${pin:-on}
warmed='' allocation=off system_cache=writeback
if [ "${warm:-}" = on ] && [ -n "${stays:-}" ]; then
  warmed=memory
  # As much again is left for the other platforms.
  if [ "$(df -Pm "$state" | awk 'NR == 2 { print $4 }')" -ge $((2 * disk_mib)) ]; then allocation=falloc; fi
  # Or a cold start in the guest would read the host's page cache. A store on a squashfs cannot be read directly.
  if [ -z "${microvm:-}" ] && dd "if=${TARE_SYSTEM_DISK:-$system}" of=/dev/null bs=4096 count=1 iflag=direct 2>/dev/null; then
    system_cache=none warmed=$warmed,uncached-system
  fi
fi

case $disk in
raw)
  truncate -s "${disk_mib}M" "$state/disk"
  if [ $allocation = falloc ] && fallocate -l "${disk_mib}M" "$state/disk" 2>/dev/null; then warmed=$warmed,disk; fi
  scratch=file=$state/disk,format=raw
  ;;
qcow2)
  qemu-img create -q -f qcow2 -o preallocation=$allocation "$state/disk" "${disk_mib}M"
  [ $allocation = off ] || warmed=$warmed,disk
  scratch=file=$state/disk,format=qcow2
  ;;
*)
  # Past where signatures are sought, so that the device never appears to hold a filesystem, even after a crash.
  scratch=file=$(echo "$disk" | sed 's/,/,,/g'),format=raw,offset=8M,size=$(($(blockdev --getsz "$disk") / 2048 - 16))M
  ;;
esac

# The rest is left for the machine outside. --memory describes only the outermost guest.
most=$(awk -v percent="$memory_percent" '/^MemTotal/ { print int($2 / 1024 * percent / 100) }' /proc/meminfo)
[ -n "$memory" ] && [ $depth = 1 ] || memory=$most
memory=${own_memory:-$memory}

# Like warming, this is left out where only a boot is timed.
smp=${cpus:-$(nproc)} pinned=no
if [ "${pin:-}" = on ] && [ -n "${stays:-}" ] && [ "$may_pin" = yes ]; then
  place=$(host-cpu place "$smp")
  [ -z "$place" ] || smp=${place%% *} pinned=yes
fi

# Native AIO needs a mode that bypasses the host's cache.
case ${cache:-} in
none | directsync) DISK_OPTIONS=cache=$cache,aio=native ;;
?*) DISK_OPTIONS=cache=$cache,aio=threads ;;
esac

command=
for word; do command=$command,$(printf %s "$word" | xxd -p | tr -d '\n'); done

cmdline="console=$CONSOLE $cmdline $(host-cpu mitigations) systemd.unit=tare-guest.service"
set -- -cpu "${cpu:-$(host-cpu model)}" -smp "$smp" -m "$memory" -serial "file:$state/console.log" \
  -append "$cmdline tare.depth=$depth tare.warmed=${warmed:-nothing} tare.pinned=$pinned tare.command=${command#,}" \
  -netdev "tap,id=net,ifname=guest,script=no,downscript=no,vhost=$vhost" \
  -device "virtio-net-pci,netdev=net,mac=$MAC,romfile=" \
  -device virtio-serial-pci -device "virtserialport,chardev=stdio,name=$PORT"

if [ "${hugepages:-}" = on ]; then
  free=$(awk '/^HugePages_Free/ { pages = $2 } /^Hugepagesize/ { size = $2 } END { print int(pages * size / 1024) }' /proc/meminfo)
  if [ "$free" -lt "$memory" ]; then
    echo "failed: the guest needs $memory MiB of huge pages, and $free MiB are free. Reserve them with the sysctl vm.nr_hugepages"
    exit 77
  fi
  # QEMU takes every page at once, or fails. It never falls back to small pages.
  set -- "$@" -object "memory-backend-memfd,id=memory,size=${memory}M,hugetlb=on,prealloc=on" -machine memory-backend=memory
elif [ -n "$warmed" ]; then
  # Taking more would wake the OOM killer, which may choose one of the user's programs.
  free=$(awk '/^MemAvailable/ { print int($2 / 1024) }' /proc/meminfo)
  if [ "$free" -lt "$memory" ]; then
    echo "failed: the guest needs $memory MiB of memory, and $free MiB are free. Free some, or give a smaller --guest-memory"
    exit 77
  fi
  set -- "$@" -mem-prealloc
fi

if [ $pinned = yes ]; then
  set -- "$@" -name debug-threads=on -pidfile "$state/qemu.pid"
  # shellcheck disable=SC2086 # A list of numbers.
  pin-cpus "$state/qemu.pid" ${place#* } &
fi

# QEMU makes its output non-blocking, so it gets a pipe of its own.
if [ -n "${microvm:-}" ]; then
  # microvm.nix's runner has the rest, and looks for the disk in its working folder.
  cd "$state"
  TARE_QEMU_ARGUMENTS=$(printf '%s\n' "$@") "$microvm"
else
  qemu -nodefaults -no-user-config -display none -no-reboot -machine "$machine" -accel "$accelerator" \
    -kernel "$kernel" -initrd "$initrd" -chardev stdio,id=stdio,signal=off \
    -drive "if=none,id=system,format=raw,readonly=on,cache=$system_cache,file=${TARE_SYSTEM_DISK:-$system}" \
    -device "virtio-blk-pci,drive=system,serial=$SYSTEM_DISK" \
    -drive "if=none,id=scratch,$scratch,$DISK_OPTIONS" \
    -device "virtio-blk-pci,drive=scratch,serial=$SCRATCH_DISK" "$@"
fi 2>&1 | cat

rm -f "$state/disk"
status=$(sed -n 's/.*tare-guest: status \([0-9]*\).*/\1/p' "$state/console.log" 2>/dev/null || true)
if [ -z "$status" ]; then
  echo "--- the guest's console"
  cat "$state/console.log" 2>/dev/null || true
  echo "the guest stopped before its command ended: $(grep -s -m1 'Kernel panic' "$state/console.log" || echo 'no panic was logged')"
  rm -f "$state/console.log"
fi
exit "${status:-1}"

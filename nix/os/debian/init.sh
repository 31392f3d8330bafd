#!/bin/sh
# The initrd. Mounts the read-only system under a writable overlay, and starts systemd.
# A host keeps its changes on the partition that tare.data names. A guest keeps them in memory.
set -eu
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir /system /data /new

# Loads drivers until the command finds something. A controller has to appear before its disks can.
await() {
  for _ in $(seq 300); do
    # shellcheck disable=SC2046 # An alias is one word.
    modprobe -qa $(cat /sys/bus/*/devices/*/modalias 2>/dev/null | tr -d ' ' | sort -u) || true
    "$@" 2>/dev/null && return
    sleep 0.2
  done
  echo "tare: no disk answered to: $*" >&2
  exit 1
}

disk_with_serial() {
  grep -lx "$1" /sys/block/*/serial | sed 's#/sys/block#/dev#; s#/serial##' | grep .
}

modprobe -a squashfs overlay
data=$(sed -n 's/.*tare\.data=\([^ ]*\).*/\1/p' /proc/cmdline)
if [ -n "$data" ]; then
  modprobe -qa crc32c_generic ext4 || true
  data=$(await findfs "UUID=$data")
  mount -t squashfs -o ro "${data%3}2" /system
  # Otherwise ext4 would zero its new inode tables in the background, during the first run.
  mount -t ext4 -o noinit_itable "$data" /data
else
  mount -t tmpfs -o mode=755 data /data
  if [ -f /system.squashfs ]; then
    modprobe loop
    mount -t squashfs -o ro,loop /system.squashfs /system
  elif grep -qsx xen /sys/hypervisor/type; then
    await test -b /dev/xvda
    mount -t squashfs -o ro /dev/xvda /system
  else
    modprobe -qa virtio_pci virtio_blk || true
    mount -t squashfs -o ro "$(disk_with_serial tare-system || await disk_with_serial tare-system)" /system
  fi
fi

mkdir -p /data/changes /data/work /data/var/tmp
chmod 1777 /data/var/tmp
mount -t overlay -o lowerdir=/system,upperdir=/data/changes,workdir=/data/work root /new
# An initrd may bring files for the root, which then need no new system.
[ ! -d /extra ] || cp -r /extra/* /new
# Scratch space must be the plain filesystem.
mount --bind /data/var /new/var
for point in dev proc sys; do mount --move /$point /new/$point; done
exec switch_root /new /lib/systemd/systemd

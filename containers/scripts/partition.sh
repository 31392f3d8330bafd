#!/bin/sh
# Usage: partition mount DEVICE COMMAND... | partition erase DEVICE
# Runs a command with a new filesystem on the device as its scratch folder, or makes the device look empty again.
set -eu
action=$1 device=$2 label=tare-scratch
shift 2

case $action in
mount)
  # These are the options with which guests/image/agent.sh makes a guest's disk.
  mke2fs -qF -t ext4 -b 4096 -I 256 -i 16384 -E nodiscard,lazy_itable_init,lazy_journal_init -L $label "$device"
  mount -t ext4 -o noinit_itable "$device" /scratch
  exec "$@"
  ;;
erase)
  # After a crash this may run much later, when the device's name has come to mean another.
  [ "$(blkid --probe --match-tag LABEL --output value "$device" 2>/dev/null)" = $label ] || exit 0
  dd if=/dev/zero of="$device" bs=1M count=8 conv=fsync
  ;;
esac

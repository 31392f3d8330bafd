#!/bin/sh
# At each boot: mounts the boot partition, and grows the data partition to the end of its disk.
set -eu

data=$(awk '$2 == "/var" { print $1 }' /proc/self/mounts)
disk=/dev/$(basename "$(dirname "$(readlink -f "/sys/class/block/${data##*/}")")")
mount -t vfat "${data%3}1" /boot

end=$(($(cat "/sys/class/block/${data##*/}/start") + $(blockdev --getsz "$data")))
if [ $(($(blockdev --getsz "$disk") - end)) -gt 16384 ]; then
  # This also moves GPT's second copy to the end.
  echo ', +' | sfdisk --quiet --force --no-reread --no-tell-kernel -N 3 "$disk"
  partx --update --nr 3 "$disk"
fi
resize2fs "$data"

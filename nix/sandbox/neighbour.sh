#!/bin/sh
# The competing workload of --neighbour. It needs only the shell's tools, so every payload has it.
# Usage, in an empty folder:
#   tare-neighbour start KIND WORKERS MIB   starts the workers
#   tare-neighbour count KIND               prints each worker's work so far, or fails if one has ended or is stopped
#   tare-neighbour stop
set -eu

cpu() { while :; do :; done; }

# Fills a buffer that is larger than the caches, over and over.
memory() { exec dd if=/dev/zero of=/dev/null bs="$1M"; }

# Random bytes, since a filesystem or a drive may skip zeros.
disk() {
  piece=0
  while dd if=random of="file-$2" bs=1M seek=$((piece * 4 % $1)) oflag=direct conv=notrunc,fsync status=none; do
    piece=$((piece + 1))
  done
}

case $1 in
start)
  [ "$2" != disk ] || [ -e random ] || head -c 4194304 /dev/urandom >random
  : >workers
  for number in $(seq "$3"); do
    "$2" "$4" "$number" </dev/null >>log 2>&1 &
    echo $! >>workers
  done
  ;;
count)
  while read -r pid; do
    if ! grep -qs '^State:.[RSD]' "/proc/$pid/status"; then
      echo "failed: a worker has ended or is stopped. $(tail -n 1 log)"
      exit 1
    fi
    # The kernel's own counters: ticks of CPU time, or bytes written.
    if [ "$2" = cpu ]; then awk '{ print $14 + $15 }' "/proc/$pid/stat"; else sed -n 's/^wchar: //p' "/proc/$pid/io"; fi
  done <workers
  ;;
stop) xargs kill -KILL <workers ;;
esac

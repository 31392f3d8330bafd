#!/bin/sh
# Usage: pin-cpus PIDFILE CPU...
# Waits for a QEMU that names its threads, and keeps each of its virtual CPUs on the real one that is in its place.
set -eu
pidfile=$1
shift

until qemu=$(grep -s . "$pidfile"); do
  [ -d "/proc/$PPID" ] || exit 0
  sleep 0.02
done

number=0
for cpu; do
  # QEMU makes its CPUs only when it has its memory, which can take a minute.
  until name=$(grep -ls "^CPU $number/" /proc/"$qemu"/task/*/comm); do
    [ -d "/proc/$qemu" ] || exit 0
    sleep 0.02
  done
  thread=${name%%/comm*}
  # The guest has been told that it is pinned, so it must not go on otherwise.
  if ! taskset -pc "$cpu" "${thread##*/}" >/dev/null; then
    echo "the guest's CPU $number could not be pinned to CPU $cpu"
    kill "$qemu"
    exit 1
  fi
  number=$((number + 1))
done

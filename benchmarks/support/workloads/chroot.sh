#!/bin/sh
# Usage: chroot ROOT COMMAND...
# Runs the command with ROOT as its root, and with the devices, processes and scratch disk of the machine outside.
set -eu
if [ "$1" != --private ]; then exec unshare --mount "$0" --private "$@"; fi
root=$2
shift 2
for folder in dev proc sys scratch; do mount --rbind /$folder "$root/$folder"; done
exec busybox chroot "$root" "$@"

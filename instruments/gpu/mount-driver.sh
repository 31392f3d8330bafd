#!/bin/sh
# Usage, in a new mount namespace: mount-driver PLACE LIBRARY... -- COMMAND...
# Shows each library read-only in PLACE, under the name that it is given by, and runs the command.
set -eu
place=$1
shift

mount -t tmpfs -o mode=755 driver "$place"
while [ "$1" != -- ]; do
  : >"$place/${1##*/}"
  mount --bind "$1" "$place/${1##*/}"
  mount -o remount,bind,ro "$place/${1##*/}"
  shift
done
shift
exec "$@"

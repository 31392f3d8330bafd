#!/bin/sh
# Usage, in a new mount namespace: machine-folders PLACE FOLDER... -- COMMAND...
# Shows the folders read-only as PLACE/0, PLACE/1 and so on, and runs the command. PLACE is an empty folder of the
# store, since the store is all that a room keeps of the machine's files.
set -eu
place=$1 number=0
shift

mount -t tmpfs -o mode=755 machine "$place"
# The store itself may be among the folders, and must not bring the others along.
mount --make-unbindable "$place"
while [ "$1" != -- ]; do
  mkdir "$place/$number"
  mount --rbind "$1" "$place/$number"
  number=$((number + 1))
  shift
done
shift
mount --make-private "$place"

# A folder may hold further mounts, and each has flags of its own.
points=$(awk -v place="$place" 'index($5, place) == 1 { print $5 }' /proc/self/mountinfo)
echo "$points" | while read -r point; do
  mount -o remount,bind,ro "$(printf %b "$point")"
done
exec "$@"

#!/bin/sh
# Usage, as root: bare-machine.sh FOLDER UID COMMAND...
# Runs the command in FOLDER, which holds an unpacked archive, with no network and no program but /bin/sh.
set -eu
if [ -z "${INSIDE:-}" ]; then INSIDE=1 exec unshare --mount --net sh "$0" "$@"; fi
folder=$(realpath "$1") uid=$2
shift 2

mkdir -p "$folder/root"
mount -t tmpfs -o mode=755 bare "$folder/root"
cd "$folder/root"
mkdir -p bin dev proc sys work tmp var/tmp .old "$folder/tmp"
chmod 1777 "$folder/tmp"
cp "$folder/tare-archive/tare-seed/bin/busybox" bin/sh
mount --bind "$folder" work
for place in tmp var/tmp; do mount --bind "$folder/tmp" $place; done
for place in dev proc sys; do mount --rbind /$place $place; done
PATH=$PATH:/usr/sbin:/sbin pivot_root . .old
cd /work
busybox=/work/tare-archive/tare-seed/bin/busybox
"$busybox" umount -l /.old
exec "$busybox" env -i "$busybox" nsenter -S "$uid" -G "$uid" "$@"

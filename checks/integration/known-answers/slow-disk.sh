#!/bin/sh
# Usage, in a new mount namespace: slow-disk FOLDER FEATURES COMMAND...
# While the command runs, FOLDER/mounted is an ext4 with these features.
# shellcheck disable=SC2154 # slow-disk.nix sets the variables in capitals.
set -eu
folder=$1 features=$2
shift 2

mkdir "$folder/mounted"
touch "$folder/served"
truncate -s 40G "$folder/disk"
"$MKFS" -q -t ext4 -O "$features" -E lazy_itable_init,lazy_journal_init "$folder/disk"
LD_PRELOAD=$DELAY "$SERVER" --daemonize --pidfile "$folder/server" --blockdev "driver=file,node-name=disk,filename=$folder/disk" \
  --export "type=fuse,id=disk,node-name=disk,writable=on,allow-other=off,mountpoint=$folder/served"

clear_up() {
  umount "$folder/mounted" || true
  kill "$(cat "$folder/server")"
  # The server removes this file as it ends.
  while [ -e "$folder/server" ]; do sleep 0.05; done
  rm "$folder/disk"
}
trap clear_up EXIT
mount -o loop,noinit_itable "$folder/served" "$folder/mounted"
"$@"

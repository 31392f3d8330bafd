#!/bin/sh
# Usage, as root of a new user and mount namespace: private-store.sh UID GID COMMAND...
# Runs the command as that user again, on the same files but with $TARE_PRIVATE_STORE/nix at /nix.
set -eu
uid=$1 gid=$2 start=$PWD
shift 2

new=$TARE_PRIVATE_STORE/root
mount -t tmpfs -o mode=755 tare "$new"
mount --make-unbindable "$new"
for entry in /*; do
  if [ -L "$entry" ]; then
    cp -P "$entry" "$new"
  elif [ -d "$entry" ] && [ "$entry" != /nix ]; then
    mkdir "$new$entry"
    mount --rbind "$entry" "$new$entry"
  fi
done
mkdir "$new/nix" "$new/.old"
mount --bind "$TARE_PRIVATE_STORE/nix" "$new/nix"
# After a chroot, unlike a pivot, the kernel would refuse further user namespaces.
PATH=$PATH:/usr/sbin:/sbin pivot_root "$new" "$new/.old"
umount --lazy /.old
mount --make-private /
cd "$start"
exec unshare --map-user="$uid" --map-group="$gid" "$@"

#!/bin/sh
# Usage, as root in a new mount namespace: private-store.sh STORE COMMAND...
# Runs the command on the same files, but with STORE/nix at /nix. The machine needs no /nix, and gets none.
set -eu
store=$1 start=$PWD
shift

new=$store/root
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
mount --bind "$store/nix" "$new/nix"
# After a chroot, unlike a pivot, the kernel would refuse further user namespaces.
PATH=$PATH:/usr/sbin:/sbin pivot_root "$new" "$new/.old"
umount --lazy /.old
mount --make-private /
cd "$start"
exec "$@"

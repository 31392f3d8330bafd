#!/bin/sh
# Usage, at the peer: enter-load-root CHROOT ROOT COMMAND...
# Runs the command in the load generator's root, which is in the store. It can write only to a /tmp of its own.
set -eu

# A pod may not mount anything, and has been given that root as its own.
if [ -n "${KUBERNETES_SERVICE_HOST:-}" ]; then
  shift 2
  exec "$@"
fi

if [ "$1" != --private ]; then exec unshare --mount "$0" --private "$@"; fi
chroot=$2 root=$3
shift 3
mount --bind "$root" "$root"
mount -o remount,bind,ro "$root"
mount --bind /nix/store "$root/nix/store"
mount -o remount,bind,ro "$root/nix/store"
mount -t tmpfs tmp "$root/tmp"
exec "$chroot" "$root" "$@"

#!/bin/sh
# Usage, in new namespaces: enter-root ROOT COMMAND...
set -eu
root=$1
shift
mount --rbind /dev "$root/dev"
mount -t proc proc "$root/proc"
exec chroot "$root" "$@"

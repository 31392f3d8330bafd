#!/bin/sh
# Usage, in a room: apptainer enter STATE SCRATCH COMMAND...
#                     runs the command with no privilege, as on a cluster, but as the root of a user namespace
#                   apptainer load STATE ROOTFS NAME APPTAINER...
#                     makes STATE/NAME.sif
set -eu
verb=$1 state=$2
shift 2

# A container's /tmp, /var/tmp and /root are in there. Each launch finds them as the image has them.
renew_temporary() {
  mkdir -p "$state/temporary"
  rm -rf "$state/work"
  cp -a "$state/temporary" "$state/work"
}

if [ "$verb" = load ]; then
  rootfs=$1 image=$state/$2
  shift 2
  mkdir -p "$image/tmp" "$image/var/tmp" "$image/root" "$state/temporary/tmp" "$state/temporary/var_tmp"
  tar -xof "$rootfs" -C "$image"
  "$@" build "$image.sif" "$image"
  cp -a "$image/tmp/." "$state/temporary/tmp"
  cp -a "$image/var/tmp/." "$state/temporary/var_tmp"
  mkdir -p "$state/temporary/home"
  cp -a "$image/root/." "$state/temporary/home"
  rm -rf "$image"
  renew_temporary
  exit
fi

scratch=$1
shift
export HOME="$state"
if grep -q 4294967295 /proc/self/uid_map; then
  # The room gets the device with the mode that udev gives it. The machine's own node stays as it is.
  mknod -m 666 /run/fuse c 10 229
  mount --bind /run/fuse /dev/fuse
  mkdir -p "$state"
  chown 65534:65534 "$state"
  chown -hR 65534:65534 "$scratch"
  exec setpriv --reuid=65534 --regid=65534 --clear-groups unshare --map-root-user --mount "$0" enter "$state" "$scratch" "$@"
fi
renew_temporary
exec "$@"

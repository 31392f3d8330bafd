#!/bin/sh
# Usage, as a pod's first process: pod.sh BUSYBOX ROOT COMMAND...
# Waits until the launcher is attached, since earlier output would be lost. Then lays ROOT over the pod's own layer.
# A ROOT that is a number says how many bytes of a tar come first on the input.
set -eu
busybox=$1 root=$2
shift 2
read -r _
# containerd ends the input when either output is closed.
exec 9>&2 2>&1

place="cp -RP"
if [ "${root#/}" = "$root" ]; then
  "$busybox" mkdir /.tare-root
  "$busybox" head -c "$root" | { "$busybox" tar -x -C /.tare-root && "$busybox" cat >/dev/null; }
  root=/.tare-root place=mv
fi

for entry in "$root"/* "$root"/.[!.]* "$root"/etc/* "$root"/etc/.[!.]*; do
  path=${entry#"$root"}
  case $path in
  # The kubelet has mounted these, or files in them. The last is a pattern that matched nothing.
  /dev | /nix | /proc | /sys | /etc | /etc/hosts | /etc/hostname | /etc/resolv.conf | *']*') ;;
  *)
    "$busybox" rm -rf "$path"
    # shellcheck disable=SC2086 # It is a program with its options.
    "$busybox" $place "$entry" "$path"
    ;;
  esac
done
exec "$@"

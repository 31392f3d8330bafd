#!/bin/sh
# Usage, as a pod's first process: pod.sh BUSYBOX ROOT COMMAND...
# Waits until the launcher is attached, since earlier output would be lost. Then lays ROOT over the pod's own layer.
set -eu
busybox=$1 root=$2
shift 2
read -r _
exec 2>&1

for entry in "$root"/*; do
  name=${entry##*/}
  case $name in
  dev | nix | proc | sys) ;;
  # The kubelet has mounted files of its own in here.
  etc) "$busybox" cp -RPn "$entry" / ;;
  *) "$busybox" rm -rf "/${name:?}" && "$busybox" cp -RP "$entry" / ;;
  esac
done
exec "$@"

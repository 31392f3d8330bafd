#!/bin/sh
# Usage, in a room: rootless-podman ARGUMENT...
# Without root, Podman makes cgroups only below a parent that is named, and refuses that name where it makes none.
for word; do
  shift
  if [ "$word" != --cgroup-parent=/rootless ] || [ ! -e /run/without-cgroups ]; then set -- "$@" "$word"; fi
done
# With only one user, every file of an image becomes that user's.
[ -e /etc/subuid ] || set -- --storage-opt=overlay.ignore_chown_errors=true "$@"
exec podman "$@"

#!/bin/sh
# Usage, in a room: rootless-podman ARGUMENT...
# Without root, Podman makes cgroups only below a parent that is named, and refuses that name where it makes none.
for word; do
  shift
  if [ "$word" != --cgroup-parent=/rootless ] || [ ! -e /run/without-cgroups ]; then set -- "$@" "$word"; fi
done
exec podman "$@"

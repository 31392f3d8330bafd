#!/bin/sh
# gVisor's runsc as Docker's runtime, without what it cannot have here. With --describe, prints what that is.

# This version takes a namespace that has this file for the machine's own, and refuses to start its network stack.
# Newer kernels show it in every namespace: https://github.com/google/gvisor/issues/10704
if unshare -n test -e /proc/sys/net/core/rmem_default; then network=host; else network=sandbox; fi
if [ -e /run/without-cgroups ]; then cgroups=off ignore=true; else cgroups=on ignore=false; fi
[ ! -e /run/runsc-network ] || read -r network </run/runsc-network
[ ! -e /run/runsc-platform ] || read -r PLATFORM </run/runsc-platform

if [ "$1" = --describe ]; then
  printf 'gvisor_platform=%s\ngvisor_network=%s\ngvisor_cgroups=%s\n' "$PLATFORM" "$network" $cgroups
  exit
fi
exec "$RUNSC" --platform="$PLATFORM" --network="$network" --ignore-cgroups=$ignore "$@"

#!/bin/sh
# Docker's daemon, in a room. Its default runtime, runc, cannot run without cgroups.
[ ! -e /run/without-cgroups ] || set -- --default-runtime=crun "$@"
# Containers inherit the limits that Debian's units set. Where root may not raise them, they get the most that it may have.
# shellcheck disable=SC3045 # This is dash.
{
  ulimit -n 1048576 || ulimit -n "$(ulimit -Hn)"
  ulimit -p unlimited || ulimit -p "$(ulimit -Hp)"
} 2>/dev/null
exec dockerd "$@"

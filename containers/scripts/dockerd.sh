#!/bin/sh
# Docker's daemon, in a room. Its default runtime, runc, cannot run without cgroups.
[ ! -e /run/without-cgroups ] || set -- --default-runtime=crun "$@"
exec dockerd "$@"

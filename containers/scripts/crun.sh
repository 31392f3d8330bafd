#!/bin/sh
# crun as Docker's runtime. Unlike runc, it can do without cgroups.
[ ! -e /run/without-cgroups ] || set -- --cgroup-manager=disabled "$@"
exec /usr/bin/crun "$@"

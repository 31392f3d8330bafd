#!/bin/sh
# shellcheck disable=SC2154 # browser.nix sets the variables.
set -eu
state=$1 pages=$2
shift 2
if [ "$PROGRAM" = driver ]; then
  network=
  set -- /usr/bin/chromedriver "$@"
else
  network=--net
  # As root, Chromium refuses its own sandbox.
  [ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
  set -- /usr/lib/chromium/chromium --headless --disable-gpu --disable-dev-shm-usage "$@"
fi
set -- env -i HOME=/tmp "$@"
user=
if [ "$(id -u)" != 0 ]; then
  # Root only while the room is made.
  user=--map-root-user
  set -- unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
fi
exec unshare ${user:+"$user"} ${network:+"$network"} --mount --pid --cgroup --kill-child "$ROOM" "$TREE" "$state" "$pages" "$@"

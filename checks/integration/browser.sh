#!/bin/sh
# shellcheck disable=SC2154 # browser.nix sets the variables.
set -eu
state=$1 pages=$2
shift 2
set -- --headless --disable-gpu --disable-dev-shm-usage "$@"
if [ "$(id -u)" = 0 ]; then
  # As root, Chromium refuses its own sandbox.
  user=
  set -- env -i HOME=/tmp /usr/lib/chromium/chromium --no-sandbox "$@"
else
  # Root only while the room is made.
  user=--map-root-user
  set -- unshare --map-user="$(id -u)" --map-group="$(id -g)" env -i HOME=/tmp /usr/lib/chromium/chromium "$@"
fi
exec unshare ${user:+"$user"} --mount --net --pid --cgroup --kill-child "$ROOM" "$TREE" "$state" "$pages" "$@"

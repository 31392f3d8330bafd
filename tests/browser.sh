#!/bin/sh
# shellcheck disable=SC2154 # browser.nix sets the variables.
set -eu
state=$1 pages=$2
shift 2
if [ "$(id -u)" = 0 ]; then user=; else user=--map-root-user; fi
# In there it is root either way, and as root Chromium refuses its own sandbox.
exec unshare ${user:+"$user"} --mount --net --pid --cgroup --kill-child "$ROOM" "$TREE" "$state" "$pages" \
  env -i HOME=/tmp /usr/lib/chromium/chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage "$@"

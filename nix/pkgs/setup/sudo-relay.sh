#!/bin/sh
# Usage, outside the user namespace of a private store: sudo-relay.sh STORE
# Runs each command that as-root.sh sends through sudo, with STORE/nix at /nix. On SIGTERM it ends.
set -u
store=$1 relay=$TARE_SUDO_RELAY
setup=$(dirname "$0")
trap 'rm -rf "$relay"' EXIT
# The signal comes once for each thread of a command that was killed.
trap "trap '' TERM HUP; exit" TERM HUP

# Usage: run_for PID FOLDER
run_for() (
  cd "$2" || exit
  [ ! -p "/proc/$1/fd/1" ] || exec >"/proc/$1/fd/1" 2>&1
  # As a background job, this would ignore Ctrl-C.
  exec env --default-signal=INT,QUIT xargs -0 -x -a "$relay/arguments" \
    sudo -- unshare --mount sh "$setup/private-store.sh" "$store"
)

while read -r sender folder; do
  run_for "$sender" "$folder" </dev/null
  echo $? 1<>"$relay/status"
done <>"$relay/request"

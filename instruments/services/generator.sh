#!/bin/sh
# Usage, at the peer: generator HOST ARGUMENT...
# Runs the load against the server that called. Only its output goes back, so a failure is put into words.
# shellcheck disable=SC2153 # default.nix sets the other variables.
export TARE_HOST="$1"
shift

if ! "$CONTROL" reach "$TARE_HOST" "$TARE_PORT"; then
  echo "tare-load-failed: port $TARE_PORT is open inside the platform, and not from outside. The server must listen on 0.0.0.0"
  exit
fi
"$RUN" "$@" || printf '\ntare-load-failed: the load ended with status %s\n' $?

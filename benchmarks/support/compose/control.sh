#!/bin/sh
# Usage, beside the engine: compose-control check|stop
# Asks after the services that the supervisor keeps running under a load, or ends them.
state=${TMPDIR:-/tmp}/tare-compose
read -r supervisor <"$state.pid" || exit

is_running() { grep -qs '^State:.[^Z]' "/proc/$supervisor/status"; }

if [ "$1" = stop ]; then
  kill "$supervisor" 2>/dev/null
  while is_running; do sleep 0.02; done
elif is_running; then
  echo listening
else
  cat "$state.log" >&2
fi

#!/bin/sh
# Usage, beside the engine: compose-control watch COMMAND...
#                           compose-control stop
# Checks the services that the supervisor keeps running, before and after a load, or checks them once more and ends them.
state=${TMPDIR:-/tmp}/tare-compose
# With this status, the last line is the whole cause, as in service.c.
server_failed=75
read -r supervisor <"$state.pid" || exit

is_running() { grep -qs '^State:.[^Z]' "/proc/$supervisor/status"; }
await_end() { while is_running; do sleep 0.02; done; }

# The supervisor writes nothing unless a service has failed.
check() {
  [ -s "$state.log" ] || return 0
  await_end
  cat "$state.log"
  exit $server_failed
}

if [ "$1" = stop ]; then
  kill "$supervisor" 2>/dev/null
  await_end
  rm "$state.pid"
  check
  exit
fi

shift
check
status=0
"$@" || status=$?
check
if ! is_running; then
  echo "failed: the services' supervisor was killed"
  exit $server_failed
fi
exit $status

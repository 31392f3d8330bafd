#!/bin/sh
# Usage, in a service's container:
#   compose-service enter engine|file COMMAND...   runs the command with the service's log as descriptor 3
#   compose-service run NAME PORT|- must|may|never open|closed
#   compose-service fill [VOLUME ORIGIN]...        gives volumes their first files
#   compose-service probe PORT
# `run` starts the service, prints "tare-ready" once it is, and ends when it does. Its last two arguments say whether
# the service ends by itself, and whether its input stays open.
# shellcheck disable=SC2086,SC2153 # default.nix sets the variables in capitals, which are command lines.
set -euf
verb=$1 log=/.tare/log
shift

case $verb in
enter)
  if [ "$1" = engine ]; then exec 3>&2; else
    $RESTORE_RUN
    : >$log && chmod 666 $log && exec 3>>$log
  fi
  shift
  exec "$@"
  ;;
probe)
  if "$CONTROL" reach 127.0.0.1 "$1"; then echo open; else echo closed; fi
  exit
  ;;
fill)
  while [ $# != 0 ]; do
    rm -rf "$1"
    if [ -f "$2" ]; then cp -p "$2" "$1"; else
      mkdir "$1"
      [ ! -d "$2" ] || cp -a "$2/." "$1"
    fi
    shift 2
  done
  exit
  ;;
esac

settings=/.tare/services/$1 port=$2 ending=$3
# Nothing is ever typed at this script's terminal.
if [ "$4" = open ]; then exec 4<&1; else exec 4</dev/null; fi
env -i "$START" "$settings/command" <&4 >&3 2>&3 3>&- 4<&- &
service=$!

finish() {
  status=0
  wait $service 2>/dev/null || status=$?
  if [ $status = 0 ] && [ "$ending" != never ]; then
    echo tare-ready
    exec sleep 2147483647
  fi
  [ ! -e $log ] || tail -n 20 $log
  exit $status
}

# Compose would ask once in each interval of the health check, and a start-up would be a multiple of that.
await() {
  pause=$1 obstacle=$2 said='' tries=0
  shift 2
  until answer=$("$@" 2>&1); do
    kill -0 $service 2>/dev/null || finish
    # A failure quotes the last lines, so the answer is put on one.
    [ "$answer" = "$said" ] || echo its health check said: $answer
    said=$answer tries=$((tries + 1))
    [ $tries != 100 ] || echo "$obstacle"
    sleep "$pause"
  done
}

if [ "$ending" != must ]; then
  [ "$port" = - ] || await 0.01 "its port $port is still closed" "$CONTROL" reach 127.0.0.1 "$port"
  [ ! -e "$settings/health" ] || await 0.05 "its health check still fails" timeout 30 env -i "$START" "$settings/health"
  echo tare-ready
fi
finish

#!/bin/sh
# Usage, in a service's container: compose-service run PORT|completes|- HOSTS-LINE...
#                                  compose-service fill [VOLUME ORIGIN]...
#                                  compose-service probe PORT
# `run` starts the service, prints "tare-ready" once it is, and ends when it does. `fill` gives volumes their first files.
# shellcheck disable=SC2086,SC2153 # default.nix sets the variables in capitals, which are command lines.
set -eu
verb=$1
shift

if [ "$verb" = probe ]; then
  if "$CONTROL" reach 127.0.0.1 "$1"; then echo open; else echo closed; fi
  exit
fi

if [ "$verb" = fill ]; then
  while [ $# != 0 ]; do
    find "$1" -mindepth 1 -maxdepth 1 -exec rm -rf {} +
    if [ -d "$2" ]; then cp -a "$2/." "$1"; fi
    shift 2
  done
  exit
fi

ready=$1 log=/.tare/log
shift
printf '%s\n' "$@" >>/etc/hosts
# A file that the service has a bind mount for waits here, at its own path.
[ ! -d /.tare/files ] || find /.tare/files -type f | while IFS= read -r file; do
  target=${file#/.tare/files}
  mkdir -p "${target%/*}/" && cp -a "$file" "$target"
done

: >$log
chmod 666 $log
env -i $START >>$log 2>&1 &
service=$!

finish() {
  status=0
  wait $service 2>/dev/null || status=$?
  if [ $status = 0 ] && [ "$ready" = completes ]; then
    echo tare-ready
    exec sleep 2147483647
  fi
  tail -n 20 $log
  exit $status
}

# Compose would ask once in each interval of the health check, and a start-up would be a multiple of that.
await() {
  pause=$1 said=
  shift
  until answer=$("$@" 2>&1); do
    kill -0 $service 2>/dev/null || finish
    [ "$answer" = "$said" ] || echo "its health check said: $answer"
    said=$answer
    sleep "$pause"
  done
}

if [ "$ready" != completes ]; then
  [ "$ready" = - ] || await 0.01 "$CONTROL" reach 127.0.0.1 "$ready"
  [ ! -e /.tare/health ] || await 0.05 timeout 30 env -i $HEALTH
  echo tare-ready
fi
finish

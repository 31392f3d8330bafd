#!/bin/sh
# Usage, at the peer: load-redis set|get REQUESTS [RATE SECONDS]
# shellcheck disable=SC2016 # The dollar signs are Redis's own.
set -eu
if [ "${3:-0}" = 0 ]; then exec redis-benchmark -h "$TARE_HOST" -p "$TARE_PORT" -c 10 -r 10000 -t "$1" -n "$2"; fi
# The value is as long as those of redis-benchmark.
redis-cli -h "$TARE_HOST" -p "$TARE_PORT" set paced xxx >/dev/null
exec paced-load "$3" "$4" '*2\r\n$3\r\nGET\r\n$5\r\npaced\r\n'

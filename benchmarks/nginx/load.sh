#!/bin/sh
# Usage, at the peer: run-h2load SECONDS RATE
set -eu
# h2load has a rate too, but does not time a request from when it was due.
if [ "$2" != 0 ]; then exec paced-load "$2" "$1" 'GET /page HTTP/1.1\r\nHost: nginx\r\n\r\n'; fi
log=$(mktemp)
trap 'rm "$log"' EXIT
h2load --h1 --clients=10 --duration="$1" --log-file="$log" "http://$TARE_HOST:$TARE_PORT/page"
count-latencies "$log"

#!/bin/sh
# Usage, at the peer: run-h2load SECONDS
set -eu
log=$(mktemp)
trap 'rm "$log"' EXIT
h2load --h1 --clients=10 --duration="$1" --log-file="$log" "http://$TARE_HOST:$TARE_PORT/page"
count-latencies "$log"

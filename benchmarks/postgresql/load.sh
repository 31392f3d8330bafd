#!/bin/sh
# Usage, at the peer: run-pgbench fill, or run-pgbench SECONDS RATE
set -eu
export PGHOST="$TARE_HOST" PGPORT="$TARE_PORT" PGUSER=tare PGDATABASE=postgres
run() { pgbench --builtin=simple-update --client=4 --no-vacuum "$@"; }

if [ "$1" = fill ]; then
  # The port opens a moment before the database does.
  for _ in $(seq 100); do
    pgbench --initialize --quiet && exec "$0" 1 0
    sleep 0.1
  done
  exit 1
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
# With a rate, the log has each transaction's time from when it was due.
rate=${2#0}
run --time="$1" ${rate:+--rate="$2"} --log --log-prefix="$folder/log"
count-latencies "$folder"/log.*

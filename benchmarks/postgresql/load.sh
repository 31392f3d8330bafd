#!/bin/sh
# Usage, at the peer: run-pgbench fill, or run-pgbench SECONDS
set -eu
export PGHOST="$TARE_HOST" PGPORT="$TARE_PORT" PGUSER=tare PGDATABASE=postgres
run() { pgbench --builtin=simple-update --client=4 --no-vacuum "$@"; }

if [ "$1" = fill ]; then
  # The port opens a moment before the database does.
  for _ in $(seq 100); do
    pgbench --initialize --quiet && exec "$0" 1
    sleep 0.1
  done
  exit 1
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
run --time="$1" --log --log-prefix="$folder/log"
count-latencies "$folder"/log.*

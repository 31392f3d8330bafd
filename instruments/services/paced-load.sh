#!/bin/sh
# Usage, at the peer: paced-load RATE SECONDS REQUEST
# Sends the request at even times, answered or not. It is HTTP or a command of Redis, with \r\n for each line's end.
set -eu
plan=$(mktemp)
trap 'rm "$plan"' EXIT
# nginx takes 512 connections unless it is told otherwise.
printf '%s 500 %s\n%b' "$1" "$2" "$3" >"$plan"
"$HTTP_LOAD" "$plan"

#!/bin/sh
# In a checkout: runs the smoke studies twice, and stores their values as the expected ones if both runs agree.
set -eu

if ! sh checks/smoke/repeat.sh; then
  echo "Only values that repeat, from a run with no failures, can be the expected ones. Nothing was changed."
  exit 1
fi
expected=checks/expected/$(uname -m)-linux
mkdir -p "$expected"
for host in $(basename -s .nix hosts/*.nix); do
  results=$(./tare nix eval --raw ".#smoke-$host")
  cat "$results/samples.csv" >"$expected/$host.csv"
done

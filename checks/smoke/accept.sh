#!/bin/sh
# In a checkout: runs the smoke studies, and stores their values as the expected ones.
set -eu

expected=checks/expected/$(uname -m)-linux
mkdir -p "$expected"
hosts=$(basename -s .nix hosts/*.nix)
# shellcheck disable=SC2046,SC2086 # Host names are single words.
./tare nix build --no-link $(printf '.#smoke-%s ' $hosts)
for host in $hosts; do
  results=$(./tare nix eval --raw ".#smoke-$host")
  if [ "$(wc -l <"$results/problems.csv")" != 1 ]; then
    cat "$results/problems.csv"
    echo "A run with failures or skips cannot be the expected one."
    exit 1
  fi
  cat "$results/samples.csv" >"$expected/$host.csv"
done

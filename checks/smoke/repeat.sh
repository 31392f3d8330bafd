#!/bin/sh
# Usage: repeat.sh [--under-load] [TIMES [HOST...]]
# In a checkout: builds the smoke runs again, TIMES times, and fails unless each build equals the first.
set -eu

system=$(uname -m)-linux
load=
if [ "${1:-}" = --under-load ]; then load=$1 && shift; fi
times=${1:-1}
[ $# = 0 ] || shift
hosts=${*:-$(basename -s .nix hosts/*.nix)}

work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# Each of these ends when the folder goes, or this script does.
is_wanted() { [ -d "$work" ] && kill -0 $$; }
keep_a_cpu_busy() { while is_wanted; do :; done; }
keep_the_disk_busy() { while is_wanted; do dd if=/dev/zero of="$work/load" bs=1M count=64 conv=fsync && sleep 0.2; done; }

jobs=$(nproc)
if [ -n "$load" ]; then
  # A host's emulations all run at once, and loops make up three busy processes for each CPU.
  jobs=$(./tare nix eval ".#smoke-${hosts%%[!a-z0-9]*}.emulations" --apply 'all: builtins.length (builtins.attrNames all)')
  for _ in $(seq $((3 * $(nproc) - jobs))); do keep_a_cpu_busy & done >/dev/null 2>&1
  keep_the_disk_busy >/dev/null 2>&1 &
fi

for number in $(seq "$times"); do
  # shellcheck disable=SC2046,SC2086 # Host names are single words.
  TARE_ATTEMPT=$(date +%s%N) ./tare nix build --impure --no-link --max-jobs "$jobs" --print-build-logs \
    $(printf ".#checks.$system.smoke-%s.repeats " $hosts)
  echo "build $number of $times${load:+, under load,} equals the first"
done

#!/bin/sh
# Usage, as root: archive.sh [HOST]
# Rebuilds smoke-HOST from an archive, with an empty store and no network, and compares it with the one built outside.
set -eu
cd "$(dirname "$0")/../.."
host=${1:-x86}
work=$(mktemp -d /var/tmp/archive-proof.XXXXXX)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

./tare archive smoke --host "$host" --out "$work/smoke.tar"
tar -xf "$work/smoke.tar" -C "$work"
inside() { sh checks/bare-machine.sh "$work" 0 tare-archive/tare nix "$@"; }
inside build --out-link inside "path:/.tare/flake#smoke-$host"
./tare nix build --out-link "$work/outside" ".#smoke-$host"

path=$(readlink "$work/outside")
[ "$(readlink "$work/inside")" = "$path" ] || { echo "the store paths differ" >&2 && exit 1; }
for file in samples.csv journal.jsonl; do cmp "$path/$file" "$work/tare-archive/state$path/$file"; done
echo "$path: the same store path, journal and $(($(wc -l <"$path/samples.csv") - 1)) samples"

# Everything that the build made on the way. Nix itself was only mounted there.
made=0
for own in "$work"/tare-archive/state/nix/store/*; do
  other=/nix/store/${own##*/}
  case $other in *.drv | *.deb | *.lock | *-archive-tools-*) continue ;; esac
  [ -e "$other" ] || continue
  made=$((made + 1))
  [ "$(./tare nix hash path "$own")" = "$(./tare nix hash path "$other")" ] || { echo "$other has other bytes" >&2 && exit 1; }
done
echo "$made store paths that both stores hold have the same NAR hash"

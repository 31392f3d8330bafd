#!/bin/sh
# Usage, in a checkout: evaluate.sh [--fetch]
# Evaluates every NixOS output and checks its configuration. Nothing is built. Exits 77 when it cannot.
set -eu
system=$(uname -m)-linux

skip() {
  echo "skipped: $*"
  exit 77
}

fetch=${1:-} absent=
set --
for pair in nixpkgs=TARE_NIXPKGS microvm=TARE_MICROVM nixos-generators=TARE_NIXOS_GENERATORS; do
  if ! tree=$(printenv "${pair#*=}") || [ -z "$tree" ]; then
    absent="$absent ${pair#*=}"
  elif [ -d "$tree" ]; then
    set -- "$@" --override-input "${pair%=*}" "path:$(readlink -f "$tree")"
  else
    echo "${pair#*=} is $tree, which is not a folder" >&2
    exit 1
  fi
done
[ -z "$absent" ] || [ -n "$fetch" ] || skip "no local tree in$absent. \`./tare check nixos\` fetches the locked inputs instead."

nix=nix
if [ "$(./tare nix eval --expr 'builtins.compareVersions builtins.nixVersion "2.18" < 0')" = true ]; then
  ./tare nix build --no-link .#tools.nix || skip "nixpkgs needs Nix 2.18, and Debian 13's could not be fetched."
  nix=$(./tare nix eval --raw .#tools.nix)/bin/nix
fi

# A store of its own, so that a newer Nix does not migrate the machine's.
store=${XDG_CACHE_HOME:-$HOME/.cache}/tare/nixos-store
newer() { "$nix" --extra-experimental-features 'nix-command flakes' --store "$store" --option build-users-group '' --no-warn-dirty "$@"; }

if [ -n "$absent" ]; then
  said=$(newer flake archive --no-write-lock-file --option download-attempts 1 --option connect-timeout 15 "$@" 2>&1) ||
    skip "the locked inputs could not be fetched, and there is no local tree in$absent: $(echo "$said" | tail -n 1)"
fi

# Each system takes about a gigabyte, which Nix keeps until it ends.
parts=$(./tare nix eval --raw ".#legacyPackages.$system.tools.evaluated" --apply 'parts: toString (builtins.attrNames (parts null))')
for part in $parts; do
  newer eval --raw --quiet --no-write-lock-file --no-allow-import-from-derivation "$@" ".#legacyPackages.$system" \
    --apply "outputs: (outputs.tools.evaluated outputs).\"$part\""
done

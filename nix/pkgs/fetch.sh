#!/bin/sh
# Usage: fetch.sh DERIVATION...
# Puts the pinned files that the derivations still need into the store: from an apt mirror where there is one,
# and otherwise from the address in the pin.
set -eu

helper=/usr/lib/apt/apt-helper
pinned='(\.deb|\.orig\.tar\.[a-z0-9]*)\.drv$'

pending() {
  nix-store --realise --dry-run --option substitute false "$@" 2>&1 | sed -n 's#^ *\(/.*\.drv\)$#\1#p'
}

# Reads pins' derivations and prints for each: derivation, file name, SHA-256, path in a mirror.
describe() {
  while read -r pin; do
    sed -En 's#^Derive\(\[\("out","[^"-]*-([^"]*)","sha256","([0-9a-f]*)".*\("url","[^"]*/(pool/[^"]*)".*#'"$pin"' \1 \2 \3\n#p' "$pin"
  done | grep .
}

intact() {
  [ -f "$work/$1" ] && echo "$2  $work/$1" | sha256sum --check --status
}

from_mirror() {
  mirror=$1
  set --
  while read -r _ name hash path; do
    intact "$name" "$hash" || set -- "$@" "$mirror/$(echo "$path" | sed 's/+/%2b/g; s/~/%7e/g')" "$work/$name" "SHA256:$hash"
  done <"$work/pins"
  [ $# = 0 ] || "$helper" -o Acquire::Retries=2 -o APT::Sandbox::User="$(id -un)" download-file "$@" >>"$work/log" 2>&1 || true
}

explain() {
  if [ -e "$work/$1.FAILED" ] || grep -q 'hash mismatch' "$work/nix-log"; then
    echo "tare: the package ${1%%_*} ($1) does not have the SHA-256 in the lock."
    echo "  The download or the lock is damaged. Set TARE_MIRROR to another Debian mirror, or restore nix/pkgs/locks."
  else
    echo "tare: the package ${1%%_*} ($1) is on no mirror that could be reached, and the pin's own address failed too."
    echo "  Check the network, set TARE_MIRROR to a Debian mirror that has it, or renew the pins with \`./tare lock\`."
    grep -s -m1 "^E: .*/${1%%_*}_" "$work/log" | sed 's/^/  apt: /'
  fi
}

# Reads pins' derivations.
fetch() {
  describe >"$work/pins" || return 0
  echo "tare: fetching $(wc -l <"$work/pins") pinned packages" >&2
  if [ -x "$helper" ]; then
    for mirror in $(sh "$(dirname "$0")/mirrors.sh"); do from_mirror "$mirror"; done
  fi
  set --
  : >"$work/rest"
  while read -r pin name hash _; do
    if intact "$name" "$hash"; then set -- "$@" "$work/$name"; else echo "$pin $name" >>"$work/rest"; fi
  done <"$work/pins"
  [ $# = 0 ] || nix-store --add-fixed sha256 "$@" >/dev/null
  while read -r pin name; do
    nix-store --realise --option download-attempts 2 --option connect-timeout 15 "$pin" >"$work/nix-log" 2>&1 </dev/null || {
      explain "$name" >&2
      exit 1
    }
  done <"$work/rest"
}

needed=$(pending "$@")
echo "$needed" | grep -Eq "$pinned|-tare-seed\.drv$" || exit 0
if [ -n "${TARE_ARCHIVE:-}" ]; then
  lacking=$(echo "$needed" | grep -E "$pinned" | sed 's/^[^-]*-//; s/_.*//' | sort -u)
  echo "tare: this archive lacks $(echo "$lacking" | wc -l) of the packages that this needs, such as $(echo "$lacking" | head -n 1)." >&2
  echo "  $TARE_ARCHIVE/README says what it was packed for." >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# With dpkg at hand, the seed needs no Debian 13 file to unpack it.
seed=$(echo "$needed" | grep -e '-tare-seed\.drv$' || true)
if [ -n "$seed" ] && command -v dpkg-deb >/dev/null; then
  pending "$(nix-store --query --references "$seed" | grep '\.deb\.drv$')" | fetch
  dpkg-deb -x "$(nix-store --query --binding deb "$seed")" "$work/deb"
  mkdir "$work/tare-seed"
  cp -rp "$work/deb/bin" "$work/tare-seed"
  nix-store --add-fixed --recursive sha256 "$work/tare-seed" >/dev/null
  needed=$(pending "$@")
fi
echo "$needed" | grep -E "$pinned" | fetch

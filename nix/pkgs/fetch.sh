#!/bin/sh
# Usage: fetch.sh DERIVATION...
# Puts the pinned files that the derivations still need into the store: from the first Debian mirror that has each,
# and otherwise from the address in the pin.
set -eu

here=$(dirname "$0")
helper=/usr/lib/apt/apt-helper
side_by_side=4
pinned='(\.deb|\.orig\.tar\.[a-z0-9]*)\.drv$'

pending() {
  nix-store --realise --dry-run --option substitute false "$@" 2>&1 | sed -n 's#^ *\(/.*\.drv\)$#\1#p'
}

# Reads pins' derivations and prints for each: derivation, file name, SHA-256, the pin's archive, path in an archive.
describe() {
  while read -r pin; do
    sed -En 's#^Derive\(\[\("out","[^"-]*-([^"]*)","sha256","([0-9a-f]*)".*\("url","([^"]*)/(pool/[^"]*)".*#'"$pin"' \1 \2 \3 \4\n#p' "$pin"
  done | grep .
}

# Moves each download that has its SHA-256 among the good ones, and strikes it from the list of pins.
keep_intact() {
  while read -r pin name hash rest; do
    if [ -f "$work/new/$name" ] && echo "$hash  $work/new/$name" | sha256sum --check --status; then
      mv "$work/new/$name" "$work/good"
    else
      [ ! -f "$work/new/$name" ] || mv "$work/new/$name" "$work/new/$name.FAILED"
      echo "$pin $name $hash $rest"
    fi
  done <"$work/pins" >"$work/rest"
  mv "$work/rest" "$work/pins"
}

# list_downloads MIRROR: prints each missing file's address and place, and its hash. No mirror means the pin's own archive.
list_downloads() {
  while read -r _ name hash archive path; do
    echo "${1:-$archive}/$(echo "$path" | sed 's/+/%2b/g; s/~/%7e/g') $work/new/$name SHA256:$hash"
  done <"$work/pins"
}

by_apt() { list_downloads "$1" | xargs -x -n 3000 "$helper" -o Acquire::Retries=2 -o APT::Sandbox::User="$(id -un)" download-file; }

by_curl() { list_downloads "$1" | cut -d ' ' -f 1,2 | xargs -n 2 -P $side_by_side sh "$here/download.sh"; }

# Nix retries and resumes too, but takes one file at a time, and does not read Retry-After.
by_nix() {
  list_downloads "$1" | while read -r url file _; do
    path=$(nix-prefetch-url --print-path --name "${file##*/}" "$url" </dev/null | tail -n 1)
    [ -n "$path" ] || break
    cp "$path" "$file"
  done
}

# Draws a bar until it is killed, or the work is over.
show_progress() {
  while sleep 0.3 && [ -d "$work/good" ]; do
    count=$(find "$work/new" "$work/good" -type f ! -name '*.part' ! -name '*.FAILED' 2>/dev/null | wc -l)
    printf '\r[%-40s] %s of %s files' "$(printf "%$((40 * count / total))s" '' | tr ' ' '#')" "$count" "$total" >&2
  done
}

# download MIRROR: apt knows the proxies and passwords of its own mirrors, and schemes such as copy: too.
download() {
  [ -s "$work/pins" ] || return 0
  if [ -x "$helper" ]; then tool=apt; else tool=nix; fi
  if [ $tool = nix ] || [ "$1" = "${TARE_MIRROR%/}" ]; then
    case ${1:-https:} in http:* | https:* | file:*) if command -v curl >/dev/null; then tool=curl; fi ;; esac
  fi
  bar=
  if [ -t 2 ]; then show_progress & bar=$!; fi
  "by_$tool" "$1" >>"$work/log" 2>&1 || true
  [ -z "$bar" ] || { kill "$bar" && printf '\r\033[K' >&2; }
  keep_intact
}

explain() {
  if [ -e "$work/new/$1.FAILED" ]; then
    echo "tare: the package ${1%%_*} ($1) does not have the SHA-256 in the lock."
    echo "  The download or the lock is damaged. Set TARE_MIRROR to another Debian mirror, or restore nix/pkgs/locks."
  else
    echo "tare: the package ${1%%_*} ($1) is on no mirror that could be reached, and Debian's snapshot archive did not give it."
    echo "  That archive limits its rate. Name a Debian mirror, as in TARE_MIRROR=https://MIRROR/debian, or check the network."
    echo "  If no mirror has the file any more, \`./tare lock\` renews the pins. What has been fetched is kept."
    grep -s -e "^E: .*/${1%%_*}_" -e '^error: ' "$work/log" | sed 's/^/  tried: /' | head -n 4
  fi
}

# Reads pins' derivations.
fetch() {
  describe >"$work/pins" || return 0
  total=$(wc -l <"$work/pins")
  echo "tare: fetching $total pinned packages" >&2
  mkdir -p "$work/new" "$work/good"
  # Where other mirrors follow, one that does not answer is not worth waiting for.
  [ -n "$TARE_MIRROR" ] || export RETRIES=1
  for mirror in $(sh "$here/mirrors.sh"); do download "$mirror"; done
  unset RETRIES
  TARE_MIRROR='' download ''
  find "$work/good" -type f -exec nix-store --add-fixed sha256 {} + >/dev/null
  rm -rf "$work/good"
  read -r _ name _ <"$work/pins" || return 0
  explain "$name" >&2
  exit 1
}

needed=$(pending "$@")
echo "$needed" | grep -e '-from-conda-forge\.drv$' | while read -r pin; do sh "$here/conda.sh" "$pin"; done
echo "$needed" | grep -Eq "$pinned|-tare-seed\.drv$" || exit 0
if [ -n "${TARE_ARCHIVE:-}" ]; then
  lacking=$(echo "$needed" | grep -E "$pinned" | sed 's/^[^-]*-//; s/_.*//' | sort -u)
  echo "tare: this archive lacks $(echo "$lacking" | wc -l) of the packages that this needs, such as $(echo "$lacking" | head -n 1)." >&2
  echo "  $TARE_ARCHIVE/README says what it was packed for." >&2
  exit 1
fi
work=$(mktemp -d)
: "${TARE_MIRROR:=}"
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

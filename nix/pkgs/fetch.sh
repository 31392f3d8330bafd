#!/bin/sh
# Usage: fetch.sh DERIVATION...
# Puts the pinned files that the derivations still need into the store: from the first Debian mirror that has each,
# and otherwise from the address in the pin.
set -eu

here=$(dirname "$0")
# shellcheck source=nix/pkgs/downloading.sh
. "$here/downloading.sh"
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

# Reads pins' derivations.
fetch() {
  describe >"$work/pins" || return 0
  download_pins
  find "$work/good" -type f -exec nix-store --add-fixed sha256 {} + >/dev/null
  rm -rf "$work/good"
  require_downloaded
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
make_work_folder

# Unpacked here, the seed needs neither a Debian 13 file nor a shell in Nix's sandbox.
seed=$(echo "$needed" | grep -e '-tare-seed\.drv$' || true)
if [ -n "$seed" ] && can_unpack_deb; then
  pending "$(nix-store --query --references "$seed" | grep '\.deb\.drv$')" | fetch
  unpack_deb "$(nix-store --query --binding deb "$seed")" "$work/deb"
  mkdir "$work/tare-seed"
  cp -rp "$work/deb/bin" "$work/tare-seed"
  nix-store --add-fixed --recursive sha256 "$work/tare-seed" >/dev/null
  needed=$(pending "$@")
fi
echo "$needed" | grep -E "$pinned" | fetch

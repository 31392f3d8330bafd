#!/bin/sh
# An archive's `tare`. Of this machine it uses the kernel and this shell, and the rest is the archive's own busybox.
set -eu

die() {
  echo "tare: $*" >&2
  exit 1
}

self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) archive=${self%/*} ;; *) archive=. ;; esac
archive=$(CDPATH='' cd -P -- "$archive" && pwd)
busybox=$archive/tare-seed/bin/busybox
again="Unpack it again, or use another copy."

for name in SHA256SUMS facts tare-seed/bin/busybox; do
  [ -s "$archive/$name" ] || die "the archive is damaged: $name is missing. $again"
done
read -r built <"$archive/facts"
"$busybox" true 2>/dev/null ||
  die "$busybox does not run. It needs an ${built#*=} machine, and a filesystem that allows programs. Or it is damaged."

said=$(cd "$archive" && "$busybox" sha256sum -c SHA256SUMS 2>&1) || {
  echo "$said" | "$busybox" grep -v -e ': OK$' -e "can't open" | "$busybox" head -n 10 >&2
  die "the archive is damaged: these files are missing or have changed. $again"
}
# A list that was cut short would pass, and so would a file that is in no list.
# shellcheck disable=SC2016 # That is awk's $0.
unlisted=$(cd "$archive" && "$busybox" find flake pins nix tare-seed -type f |
  "$busybox" awk 'NR == FNR { listed[substr($0, 67)]; next } !($0 in listed) { print; exit }' SHA256SUMS -)
[ -z "$unlisted" ] || die "the archive is damaged: $unlisted is not in SHA256SUMS. $again"

case ${1:-} in
archive | pack | lock | check) die "\`$1\` needs a checkout and the network, and this is an archive. Its source is in $archive/flake." ;;
esac

uid=$("$busybox" id -u) gid=$("$busybox" id -g)
state=${TARE_STATE:-$archive/state}
{ "$busybox" mkdir -p "$state" && [ -w "$state" ]; } 2>/dev/null ||
  die "$state cannot be written to. Set TARE_STATE to a folder for the store."
[ "$("$busybox" stat -L -c %u "$state")" = "$uid" ] || [ -z "$("$busybox" ls -A "$state")" ] ||
  die "$state holds another user's store. Set TARE_STATE to another folder."
state=$("$busybox" realpath "$state")

if [ "$uid" = 0 ]; then user=; else user=-r; fi
"$busybox" unshare ${user:+"$user"} -m true 2>/dev/null ||
  die "this user cannot make the namespace that holds the archive's store. Run it as root, with the right to mount."
exec "$busybox" unshare ${user:+"$user"} -m "$busybox" sh "$archive/flake/nix/pkgs/archive/enter.sh" "$archive" "$state" "$uid" "$gid" "$@"

#!/bin/sh
# Usage, in busybox's shell and a new mount namespace: enter.sh ARCHIVE STATE UID GID ARGUMENT...
# Runs the archive's flake as that user again, on the same files but with STATE/nix at /nix.
# shellcheck disable=SC2154 # The archive's facts set $tools and $revision.
set -eu
archive=$1 state=$2 uid=$3 gid=$4 start=$PWD
shift 4
# shellcheck disable=SC1091
. "$archive/facts"

new=$state/root
mkdir -p "$new" "$state/nix/var/nix/db" "$state$tools"
mount -t tmpfs -o mode=755 tare "$new"
mount --make-unbindable "$new"
for entry in /* /.[!.]*; do
  if [ -L "$entry" ]; then
    cp -P "$entry" "$new"
  elif [ -d "$entry" ] && [ "$entry" != /nix ]; then
    mkdir "$new$entry"
    mount --rbind "$entry" "$new$entry"
  elif [ -f "$entry" ]; then
    touch "$new$entry"
    mount --bind "$entry" "$new$entry"
  fi
done
mkdir "$new/nix" "$new/.tare" "$new/.tare/old" "$new/.tare/flake"
mount --bind "$state/nix" "$new/nix"
# Nix cannot name a flake whose path has a space, as that of a USB disk may.
mount --bind "$archive/flake" "$new/.tare/flake"
# Nix is tied to this path. The store's database does not know of it, so no build can use it.
mount --bind "$archive/nix" "$new$tools"
cp "$archive/tare-seed/bin/busybox" "$new/.tare"
for name in $(busybox --list); do [ "$name" = busybox ] || ln -s busybox "$new/.tare/$name"; done
# After a chroot, unlike a pivot, the kernel would refuse further user namespaces.
pivot_root "$new" "$new/.tare/old"
umount -l /.tare/old
mount --make-private /
# Or results written straight under / would vanish with the namespace.
mount -o remount,ro,bind /
cd "$start"

# A rescue shell's home is /, and some accounts have none. Nothing can be made straight under / here.
[ -d "${HOME:-}" ] && [ "$(realpath "$HOME")" != / ] || HOME=$state
export PATH="$tools/bin:/.tare:${PATH:-}" HOME USER="${USER:-$uid}" XDG_CACHE_HOME="$state/cache"
export TARE_ARCHIVE="$archive" TARE_REVISION="$revision"
# Nothing of the machine's own Nix counts.
unset NIX_PATH NIX_STORE_DIR NIX_STATE_DIR NIX_LOG_DIR LD_LIBRARY_PATH
export NIX_REMOTE=local NIX_CONF_DIR=/.tare NIX_USER_CONF_FILES=/dev/null NIX_LIBEXEC_DIR="$tools/usr/libexec" NIX_CONFIG="build-users-group ="

# Once, unless it was interrupted.
stamp=$state/added-$(sha256sum <"$archive/SHA256SUMS" | cut -c 1-16)
if [ "$uid" = 0 ]; then back=; else back="$tools/bin/unshare --map-user=$uid --map-group=$gid"; fi
if [ ! -e "$stamp" ]; then
  echo "tare: filling the store in $state" >&2
  $back nix-store --add-fixed --recursive sha256 "$archive/tare-seed" >/dev/null
  $back nix-store --add-fixed sha256 "$archive"/pins/* >/dev/null
  touch "$stamp"
fi
# shellcheck disable=SC2086 # Store paths hold no spaces.
exec $back "$tools/bin/sh" /.tare/flake/tare "$@"

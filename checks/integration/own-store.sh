#!/bin/sh
# Usage, as root in new mount and PID namespaces: own-store.sh FOLDER UID COMMAND...
# Runs the command as that user, on a machine whose /nix and accounts are FOLDER's, and that has no Nix of its own.
set -eu
folder=$1 uid=$2
shift 2

# FOLDER/layer holds what this machine has more or less of.
for top in usr etc; do
  [ ! -d "$folder/layer/$top" ] || mount -t overlay -o "lowerdir=$folder/layer/$top:/$top" layer /$top
done
own_nix=$(readlink -f "$(command -v nix)")
case $own_nix in /nix/*) ;; *) mount --bind /dev/null "$own_nix" ;; esac
mount --bind "$folder/nix" /nix
mount --bind "$folder/passwd" /etc/passwd
mount --bind "$folder/tmp" /tmp
set -- setpriv --reuid="$uid" --regid="$uid" --clear-groups env -i -C "$folder/home-$uid" HOME="$folder/home-$uid" \
  PATH="$folder/bin:/usr/sbin:/usr/bin:/sbin:/bin" NIX_CONF_DIR="$folder" TARE_PUBLIC_MIRRORS= "$@"

if [ -e "$folder/refuses-user-namespaces" ]; then
  # The kernel refuses them after a chroot.
  mount --rbind / "$folder/refuses-user-namespaces"
  set -- chroot "$folder/refuses-user-namespaces" "$@"
fi
status=0
"$@" || status=$?

# What outlives the command would end unseen with this namespace. Its helpers get a moment to clear up.
for _ in $(seq 100); do
  ls -d /tmp/tare-*.* >/dev/null 2>&1 || break
  sleep 0.1
done
exit $status

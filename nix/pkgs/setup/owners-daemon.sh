#!/bin/sh
# Usage, as root: owners-daemon.sh UID GID HOME FOLDER
# Runs Nix's daemon as the owner of a single-user store, on FOLDER/socket. On SIGTERM it ends, and removes the folder.
set -eu
uid=$1 gid=$2 home=$3 folder=$4

# An old daemon makes two empty folders for each client, gives them to that client, and fails if it may not.
case $(nix --version) in
*" 2."[89].* | *" 2.1"[0-7].*) capabilities=+chown,+fowner ;;
*) capabilities=-all ;;
esac

clear_up() {
  for kind in gcroots profiles; do rmdir "/nix/var/nix/$kind/per-user/$(id -un)" || true; done
  rm -rf "$folder"
}

trap clear_up EXIT
trap 'kill $! 2>/dev/null; exit' TERM
chown "$uid:$gid" "$folder"
# Root's own folders are closed to the owner.
unset TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
HOME=$home NIX_DAEMON_SOCKET_PATH=$folder/socket setpriv --reuid="$uid" --regid="$gid" --clear-groups \
  --inh-caps=$capabilities --ambient-caps=$capabilities nix daemon &
wait $!

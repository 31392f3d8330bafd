#!/bin/sh
# Usage, as root: owners-daemon.sh UID GID HOME FOLDER
# Runs Nix's daemon as the owner of a single-user store, on FOLDER/socket. On SIGTERM it ends, and removes the folder.
set -eu
uid=$1 gid=$2 home=$3 folder=$4
daemons=

# Usage: serve SOCKET STORE
serve() {
  HOME=$home NIX_DAEMON_SOCKET_PATH=$1 NIX_REMOTE=$2 setpriv --reuid="$uid" --regid="$gid" --clear-groups \
    nix daemon --option trusted-users '*' &
  daemons="$daemons $!"
}

trap 'kill $daemons 2>/dev/null || true; rm -rf "$folder"' EXIT
# The signal comes once for each thread of a command that was killed, and a second one must not end the clearing up.
trap "trap '' TERM; exit" TERM
# Only root and the owner can reach the sockets.
chown "$uid:$gid" "$folder"
# Root's own folders are closed to the owner.
unset TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME

store=local
case $(nix --version) in
*" 2."[89].* | *" 2.1"[0-7].*)
  # An old daemon makes a folder in the store's state for each client, and fails if it cannot give that to the client.
  # So its client is a second daemon of the owner's, which passes root's requests on.
  serve "$folder/inner" $store
  until [ -S "$folder/inner" ]; do
    kill -0 $!
    sleep 0.05
  done
  store=unix://$folder/inner
  ;;
esac
serve "$folder/socket" "$store"
wait $!

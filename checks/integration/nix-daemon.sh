#!/bin/sh
# Usage, as root in new mount and PID namespaces: nix-daemon.sh NIX SHELL FOLDER COMMAND...
# Runs the command on a machine whose store is FOLDER/nix, behind a daemon that trusts only root.
set -eu
nix=$1 shell=$2 folder=$3
shift 3

# Nix is where its installer puts it, which sudo's PATH leaves out.
profile=$folder/nix/var/nix/profiles/default
if [ ! -e "$profile" ]; then
  mkdir -p "$folder/etc" "${profile%/*}" "$folder/nix/store"
  nix-store --query --requisites "$nix" | xargs cp -a -t "$folder/nix/store"
  ln -s "$nix" "$profile"
  printf '%s\n' 'experimental-features = nix-command flakes' 'substituters =' 'flake-registry =' >"$folder/etc/nix.conf"
  # Debian 13's package would bring a static shell for the sandbox.
  cp "$shell" "$folder/sh"
  echo "sandbox-paths = /bin/sh=$folder/sh" >>"$folder/etc/nix.conf"
  { cat /etc/passwd && echo nixbld1:x:30001:30000::/:/bin/false; } >"$folder/passwd"
  { cat /etc/group && echo nixbld:x:30000:nixbld1; } >"$folder/group"
  nix-store --query --requisites "$nix" | xargs nix-store --dump-db >"$folder/registration"
fi

mount --bind "$folder/nix" /nix
mount --bind "$folder/passwd" /etc/passwd
mount --bind "$folder/group" /etc/group
set -- env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin NIX_CONF_DIR="$folder/etc" TARE_MIRROR="${TARE_MIRROR:-}" TARE_PUBLIC_MIRRORS='' "$@"
export NIX_CONF_DIR="$folder/etc" NIX_CONFIG=
"$nix/bin/nix-store" --load-db <"$folder/registration"
rm -f /nix/var/nix/daemon-socket/socket
"$nix/bin/nix" daemon >>"$folder/daemon.log" 2>&1 &
until [ -S /nix/var/nix/daemon-socket/socket ]; do kill -0 $! && sleep 0.1; done
"$@"

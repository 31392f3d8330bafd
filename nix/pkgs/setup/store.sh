# shellcheck shell=sh disable=SC2154 # ./tare sources this after sudo.sh and nix.sh, which sets $data, and it sets $here.
# Gets a store to build in, whoever runs Tare and whoever owns /nix.

# Whoever can write to this folder can build without a daemon. Before Nix first runs, it is /nix.
store_state=/nix/var/nix/db
[ -e $store_state ] || store_state=/nix

# Sets $owner, $owners_group and $owners_home, if this is root and the store is a single user's.
find_store_owner() {
  owner=
  [ "$(id -u)" = 0 ] && [ -z "${NIX_REMOTE:-}" ] && [ -w $store_state ] && [ "$(stat -Lc %u $store_state)" != 0 ] || return 0
  owner=$(stat -Lc %u $store_state) owners_group=$(stat -Lc %g $store_state)
  owners_home=$(getent passwd "$owner" | cut -d : -f 6)
  # That user's Nix is on no PATH of root's.
  [ -z "$owners_home" ] || PATH=$PATH:$(nix_folders_of "$owners_home" "$owners_home/.local/share/tare")
}

# The owner could never delete what root wrote into the store. So a daemon of the owner's does all the writing, and
# root's Nix, which may read files that the owner cannot, only asks for it. The daemon ends with this process.
build_as_owner() {
  sockets=$(mktemp -d /tmp/tare-nix.XXXXXX)
  setpriv --pdeathsig TERM setsid sh "$here/nix/pkgs/setup/owners-daemon.sh" "$owner" "$owners_group" "$owners_home" "$sockets" \
    </dev/null >/dev/null 2>&1 &
  until [ -S "$sockets/socket" ]; do
    kill -0 $! 2>/dev/null ||
      die "/nix belongs to user $owner, and \`nix daemon\` does not start as that user. Check that the user can run $(command -v nix)."
    sleep 0.05
  done
  export NIX_REMOTE="unix://$sockets/socket"
}

store_is_usable() {
  [ "$(id -u)" = 0 ] || [ -w $store_state ] || [ -w /nix/var/nix/daemon-socket/socket ]
}

can_make_private_store() { unshare --map-root-user --mount true 2>/dev/null; }

# Runs a command with a store of the user's own at /nix, in a user namespace.
enter_private_store() {
  mkdir -p "$data/nix/var/nix/db" "$data/root"
  # Under sudo, engines read the store as other users.
  chmod 755 "$data/nix"
  ! can_offer_sudo || start_sudo_relay "$data"
  TARE_PRIVATE_STORE=$data exec unshare --map-root-user --mount sh "$here/nix/pkgs/setup/private-store.sh" "$data" \
    unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
}

# Usage: offer_store ARGUMENT...
# Without user namespaces, only root can give this user a store. One that is root's stays root's.
offer_store() {
  if [ ! -e /nix ]; then
    if agrees_to_sudo "Tare builds in /nix. This machine refuses user namespaces, so root must make that folder." \
      "Use sudo to make it, as a folder of yours?"; then
      sudo -- install -d -m 755 -o "$(id -u)" -g "$(id -g)" /nix || true
    fi
  else
    case ${1:-} in run | explain | resume | archive | pack | lock | check | nix) ;; *) return 0 ;; esac
    if agrees_to_sudo "/nix is not yours, and this machine refuses user namespaces, so only root can build." \
      "Use sudo for the whole command?"; then
      exec sudo -- env TARE_MIRROR="${TARE_MIRROR:-}" sh "$here/tare" "$@"
    fi
  fi
}

die_without_store() {
  cause="this user can neither write to /nix nor make a user namespace, so nothing can be built."
  [ ! -e /nix ] || die "$cause Run this once with sudo."
  die "$cause Run this with sudo, or ask root for: install -d -o $(id -un) /nix"
}

# Evaluating writes to a store too, so a user who cannot build gets one for that under their home. Sets $store_root.
evaluate_apart() {
  [ -d /nix/store ] || die_without_store
  store_root=$data/evaluation
  export NIX_REMOTE="local?root=$store_root" TARE_READ_ONLY_STORE=1
}

# Usage: start_built PACKAGE ARGUMENT...
# Starts a command that is in /nix already.
start_built() {
  program=$(nix eval --raw "$1.outPath")/bin/tare
  shift
  [ -x "$program" ] || die_without_store
  exec "$program" "$@"
}

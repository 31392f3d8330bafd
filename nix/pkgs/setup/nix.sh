# shellcheck shell=sh disable=SC2154 # ./tare sources this, and sets $here.
# Gets a working Nix, with or without root. Settings go in the environment; no Nix configuration is written.

data=${XDG_DATA_HOME:-$HOME/.local/share}/tare

# No binary cache has Tare's own packages, and asking one would only take time. NixOS must not be compiled, though.
case " $* " in " nix "*"#"*nixos*) substitute=true ;; *) substitute=false ;; esac

# Root gets Debian's package where there is apt, so that every user has it. Anyone else gets the lock's, in their home.
install_nix() {
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "tare: Nix is not installed, so Tare unpacks its own into $data" >&2
    ticking "fetching Nix" sh "$here/nix/pkgs/setup/pinned-nix.sh" "$data/nix-bin" </dev/null
    return
  fi
  # Nix reads a Git checkout by running git.
  if [ -e "$here/.git" ] && ! command -v git >/dev/null; then set -- nix-bin git; else set -- nix-bin; fi
  echo "tare: installing Debian's $*" >&2
  # One unreachable source among several must not stop this.
  ticking "asking apt" apt-get -qq update </dev/null || true
  ticking "installing Nix" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --yes --no-install-recommends "$@" </dev/null >/dev/null ||
    die "apt could not supply nix-bin; its reason is above. Mend apt's sources, or install Nix 2.8 or later."
}

# Usage: nix_folders_of HOME DATA
# Prints, as a PATH, where a single-user installation keeps Nix, and where Tare unpacks it.
nix_folders_of() { echo "$1/.nix-profile/bin:$1/.local/state/nix/profile/bin:$2/nix-bin/bin"; }

# 32-bit Raspberry Pi OS has a 64-bit kernel. Its own Nix builds for 32 bits, and only a 64-bit Nix will do.
require_64_bits() {
  [ "$(getconf LONG_BIT 2>/dev/null)" = 32 ] || return 0
  [ "$(nix-instantiate --store dummy:// --eval --expr builtins.currentSystem 2>/dev/null)" = "\"$system\"" ] ||
    die "this system is 32-bit, though its kernel is 64-bit. Tare needs a 64-bit system, such as the 64-bit Raspberry Pi OS."
}

ensure_nix() {
  PATH=$PATH:/nix/var/nix/profiles/default/bin:$(nix_folders_of "$HOME" "$data")
  require_64_bits
  command -v nix >/dev/null || install_nix
  settings="extra-experimental-features = nix-command flakes
warn-dirty = false
max-jobs = auto
$(getent group nixbld >/dev/null 2>&1 || echo 'build-users-group =')"
  # The user's own packages are built with the registry and the binary caches that plain `nix` would use.
  TARE_USER_NIX_CONFIG="$settings
${TARE_USER_NIX_CONFIG:-${NIX_CONFIG:-}}"
  NIX_CONFIG="$settings
flake-registry = $here/nix/pkgs/setup/registry.json
substitute = $substitute
${NIX_CONFIG:-}"
  export NIX_CONFIG TARE_USER_NIX_CONFIG
}

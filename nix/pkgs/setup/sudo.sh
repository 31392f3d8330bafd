# shellcheck shell=sh disable=SC2154 # Whatever sources this sets $here.
# Offers sudo to a user at a terminal. src/tare_cli/sudo/offer.py does the same for a run.

can_offer_sudo() { [ "$(id -u)" != 0 ] && [ -t 0 ] && [ -t 2 ] && command -v sudo >/dev/null; }

# Usage: agrees_to_sudo REASON QUESTION
agrees_to_sudo() {
  can_offer_sudo || return 1
  printf 'tare: %s\n%s [Y/n] ' "$1" "$2" >&2
  read -r answer || return 1
  case $answer in '' | [Yy] | [Yy][Ee][Ss]) ;; *) return 1 ;; esac
}

# sudo does not work inside a user namespace. So a process stays outside to call it, and ends with this one.
start_sudo_relay() {
  TARE_SUDO_RELAY=$(mktemp -d /tmp/tare-sudo.XXXXXX)
  export TARE_SUDO_RELAY
  mkfifo "$TARE_SUDO_RELAY/request" "$TARE_SUDO_RELAY/status"
  setpriv --pdeathsig TERM sh "$here/nix/pkgs/setup/sudo-relay.sh" "$1" &
}

#!/bin/sh
# Usage: as-root.sh COMMAND...
# Runs the command through sudo, also from inside the user namespace of a private store.
set -eu
[ -n "${TARE_SUDO_RELAY:-}" ] || exec sudo -- "$@"

printf '%s\0' "$@" >"$TARE_SUDO_RELAY/arguments"
exec 3<>"$TARE_SUDO_RELAY/status"
# The relay takes this process's output, which must not be redirected meanwhile.
(printf '%s %s\n' $$ "$PWD" >"$TARE_SUDO_RELAY/request")
read -r status <&3
exit "$status"

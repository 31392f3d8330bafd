#!/bin/sh
# Usage: remove-profiles NAMESPACE
# Removes the AppArmor namespace that mechanisms.sh made, and with it every profile that an engine loaded there.
set -eu

# Only root can have made one.
grep -qsx Y /sys/module/apparmor/parameters/enabled && [ "$(id -u)" = 0 ] || exit 0

# The machine need not have securityfs mounted, and must not be left with it.
# shellcheck disable=SC2016 # The inner shell expands these.
exec unshare --mount sh -c '
  mount -t securityfs securityfs /sys/kernel/security 2>/dev/null
  [ ! -d "$1" ] || rmdir "$1"' sh "/sys/kernel/security/apparmor/policy/namespaces/$1"

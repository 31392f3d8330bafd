#!/bin/sh
# Fetches and builds a command of Tare's if the store lacks it, and runs it. nix/lib/launcher.nix links this to one.
set -eu
derivation=$(readlink "$(dirname "$0")/manifest.nix")

# sudo drops the folders that Nix's installers add.
PATH=$PATH:/nix/var/nix/profiles/default/bin:/run/current-system/sw/bin
if ! nix-store --check-validity "$(nix-store --query --outputs "$derivation")" 2>/dev/null; then
  sh "$(dirname "$0")/fetch.sh" "$derivation"
  echo "tare: building the command" >&2
fi
built=$(nix-store --realise --quiet --no-gc-warning "$derivation")
# Nix collects nothing that a process's environment names.
TARE_BUILT=$built exec "$built/bin/$(nix-store --query --binding name "$derivation")" "$@"

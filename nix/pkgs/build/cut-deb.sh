#!/bin/sh
# Copies the data.tar.xz of a .deb to $out with shell builtins alone.
# shellcheck disable=SC3045,SC2154 # The sandbox's shell has `read -d`; Nix sets $out.
export LC_ALL=C
if ! echo : | read -r -d : _ 2>/dev/null; then
  echo "This build needs a /bin/sh with \`read -d\`, which dash lacks. Turn Nix's sandbox on, or start Tare with ./tare." >&2
  exit 1
fi
{
  while IFS= read -r line; do
    case $line in *data.tar.xz*) break ;; esac
  done
  while IFS= read -r -d '' piece; do
    printf '%s\0' "$piece"
  done
  printf '%s' "$piece"
} <"$1" >"$out"

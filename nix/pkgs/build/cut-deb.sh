#!/bin/sh
# Copies the data.tar.xz of a .deb to $out with shell builtins alone.
# shellcheck disable=SC3045,SC2154 # The sandbox's shell has `read -d`; Nix sets $out.
export LC_ALL=C
{
  while IFS= read -r line; do
    case $line in *data.tar.xz*) break ;; esac
  done
  while IFS= read -r -d '' piece; do
    printf '%s\0' "$piece"
  done
  printf '%s' "$piece"
} <"$1" >"$out"

#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir -p "$out/bin"
for part in $parts; do
  for program in "$part"/bin/*; do
    [ -L "$out/bin/${program##*/}" ] || [ ! -e "$program" ] || ln -s "$program" "$out/bin/"
  done
done

#!/bin/sh
# Python and patchelf before anything is relocated: each is started through its own loader.
# shellcheck disable=SC2154 # Nix sets the variables.
set -eu
mkdir -p "$out/bin" "$out/root"
for deb in $debs; do
  dpkg-deb -x "$deb" "$out/root"
done
rm -rf "$out/root/usr/share" "$out/root/usr/lib/python3.11/sitecustomize.py"

libraries=$out/root/lib/$triplet:$out/root/usr/lib/$triplet
for program in python3.11 patchelf; do
  printf '#!%s sh\nexec %s --inhibit-cache --library-path %s %s "$@"\n' \
    "$builder" "$out/root/lib/$triplet/$loader" "$libraries" "$out/root/usr/bin/$program" >"$out/bin/${program%.11}"
done
chmod +x "$out"/bin/*

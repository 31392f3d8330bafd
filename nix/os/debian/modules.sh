#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
version=$(ls "$linux/lib/modules")
mkdir -p all/lib/modules/"$version" "$out/usr/lib/modules/$version"
ln -s "$linux/lib/modules/$version"/* all/lib/modules/"$version"
depmod -b all "$version"

# One architecture builds in, or lacks, what the other has as a module.
from=$PWD/all/lib/modules/$version
set -f
for pattern in $patterns; do
  (cd "$from" && set +f && for found in kernel/$pattern; do [ ! -e "$found" ] || find -H "$found" -name '*.ko'; done)
done | sed 's#/\./#/#' >wanted
set +f
awk 'NR == FNR { wanted[$0 ":"]; next } $1 in wanted { sub(":", ""); print }' wanted "$from/modules.dep" | tr ' ' '\n' | sort -u >needed

tar -C "$linux/lib/modules/$version" -cf - -T needed | tar -C "$out/usr/lib/modules/$version" -xf -
cp "$linux/lib/modules/$version"/modules.* "$out/usr/lib/modules/$version"
depmod -b "$out/usr" "$version"

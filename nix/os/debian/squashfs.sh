#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir -p root/nix/store
for layer in $layers; do
  tar -C "$layer" -cf - . | tar -C root -xf -
  chmod -R u+w root
done
grep -vx "$own" "$closure" | xargs cp -a -t root/nix/store
cd root || exit
mkdir -p boot dev proc root run scratch state sys tmp var
chmod 1777 tmp
chmod 700 root
chmod 600 etc/shadow
# LZ4 is the cheapest to read, on a Pi and under emulation.
unset SOURCE_DATE_EPOCH
mksquashfs . "$out" -quiet -no-progress -comp lz4 -all-root -no-xattrs -no-hardlinks -all-time 1 -mkfs-time 1

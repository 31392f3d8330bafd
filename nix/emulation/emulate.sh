#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
# The system and the script travel in the initrd, and the console goes to a file: a disk or a pipe would bring in real time.
cp "$image" system.squashfs
mkdir extra
cp -r "$script" extra/script
find system.squashfs extra -exec touch -d @1 {} +
cat "$initrd" >both
find system.squashfs extra | sort | cpio --quiet --create --format=newc --reproducible --owner=0:0 >>both
rm system.squashfs

timeout 1800 emulator -m 3G -kernel "$kernel" -initrd both -append "$cmdline" -serial file:console || true

if ! grep -q '^tare-answers: end' console; then
  cat console
  echo "the emulated host ended without results"
  exit 1
fi
cp console "$out"

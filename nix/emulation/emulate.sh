#!/bin/sh
# shellcheck disable=SC2154,SC2086 # Nix sets the variables; $emulatedHost is several options.
# The system and the script travel in the initrd, and the console goes to a file: a disk or a pipe would bring in real time.
cp "$image" system.squashfs
mkdir extra
cp -r "$script" extra/script
find system.squashfs extra -exec touch -d @1 {} +
cat "$initrd" >both
find system.squashfs extra | sort | cpio --quiet --create --format=newc --reproducible --owner=0:0 >>both
rm system.squashfs

timeout 1800 qemu -nodefaults -no-user-config -display none -no-reboot -nic none \
  -accel tcg -rtc base=2026-01-01T00:00:00,clock=vm -seed 1 \
  $emulatedHost -m 3G -kernel "$kernel" -initrd both -append "$cmdline" -serial file:console || true

if ! grep -q '^tare-answers: end' console; then
  cat console
  echo "the emulated host ended without results"
  exit 1
fi
cp console "$out"

#!/bin/sh
# Takes the kernel out of an x86 bzImage that zstd packed, which vmlinux.py cannot read. Any other image is copied.
# shellcheck disable=SC2154 # Nix sets the variables.
cp "$linux"/boot/vmlinuz-* image
# The offsets are those of the x86 boot protocol.
number() { od -An -j $(($1)) -N "$2" -t "u$2" image; }
if [ "$(od -An -j $((0x202)) -N 4 -t x1 image)" = " 48 64 72 53" ]; then
  start=$((($(number 0x1F1 1) + 1) * 512 + $(number 0x248 4)))
  # The last four bytes are the unpacked size.
  tail -c +$((start + 1)) image | head -c $(($(number 0x24C 4) - 4)) | zstd --decompress >"$out"
else
  cp image "$out"
fi

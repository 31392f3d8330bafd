#!/bin/sh
# An initrd that starts with the processors' microcode, which the kernel and Xen look for there.
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir -p kernel/x86/microcode
cat "$firmware"/usr/lib/firmware/intel-ucode/* >kernel/x86/microcode/GenuineIntel.bin
cat "$firmware"/usr/lib/firmware/amd-ucode/*.bin >kernel/x86/microcode/AuthenticAMD.bin
find kernel -exec touch -d @1 {} +
find kernel | sort | cpio --quiet --create --format=newc --reproducible --owner=0:0 | cat - "$initrd" >"$out"

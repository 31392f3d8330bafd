#!/bin/sh
# What microvm.nix's runner adds to QEMU's command line: the launcher's arguments, or else a console and a size that fits.
# shellcheck disable=SC2154 # guests/image/microvm.nix sets the variables.
if [ -n "${TARE_QEMU_ARGUMENTS:-}" ]; then
  printf '%s\n' "$TARE_QEMU_ARGUMENTS"
else
  cpus=$(nproc) mib=$(awk '/^MemTotal/ { print int($2 / 1024 * 0.75) }' /proc/meminfo)
  printf '%s\n' -serial chardev:stdio -smp $((cpus < MOST_CPUS ? cpus : MOST_CPUS)) -m $((mib < MOST_MIB ? mib : MOST_MIB))M
fi

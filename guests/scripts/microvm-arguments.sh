#!/bin/sh
# What microvm.nix's runner adds to QEMU's command line: the launcher's arguments, or else a console.
if [ -n "${TARE_QEMU_ARGUMENTS:-}" ]; then
  printf '%s\n' "$TARE_QEMU_ARGUMENTS"
else
  printf '%s\n' -serial chardev:stdio
fi

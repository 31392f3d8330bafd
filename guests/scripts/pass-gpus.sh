#!/bin/sh
# Usage: qemu ARGUMENT...
# Runs $QEMU with the PCI devices that the launcher's option --passed lists. They are bound to vfio-pci.
set -eu
# The guest boots with no display, so it needs no device's firmware.
for address in ${passed:?}; do set -- "$@" -device "vfio-pci,host=$address,rombar=0"; done
exec "$QEMU" "$@"

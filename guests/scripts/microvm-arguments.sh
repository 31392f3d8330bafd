#!/bin/sh
printf '%s\n' "${TARE_QEMU_ARGUMENTS:--serial
chardev:stdio}"

#!/bin/sh
# In the guest: leaves its Debian root for one with only what NixOS has, mounted as there, and starts the agent there.
# shellcheck disable=SC2154,SC2086 # bare-root.nix sets the variables.
set -eu
/sbin/modprobe -a virtio_net virtio_console ext4 $MODULES

mount -t tmpfs root /root
cd /root
mkdir -p bin usr/bin nix/store dev proc sys .old
ln -s "$SHELL_TOOLS/bin/sh" bin/sh
ln -s "$SHELL_TOOLS/bin/env" usr/bin/env
for kept in nix/store dev proc sys; do mount --rbind /$kept $kept; done
mount -o remount,bind,ro,nosuid,nodev nix/store
pivot_root . .old
cd /
umount --lazy /.old
rmdir /.old
exec tare-guest

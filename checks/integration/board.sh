#!/bin/sh
# Usage, as the first process of new namespaces: board.sh ROOT NAME
# Becomes a machine with sshd and sudo, and with no Nix or systemd.
set -eu
mount --bind "$1" "$1"
cd "$1"
mkdir -p dev proc sys run/sshd root var/lib var/tmp tmp .old
mount --rbind /dev dev
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
hostname "$2"
pivot_root . .old
cd /
export PATH=/usr/sbin:/usr/bin
hash -r
umount --lazy /.old
/usr/sbin/sshd -D -e &
wait

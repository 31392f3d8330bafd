#!/bin/sh
# The first process of the whole machine. Lays its own disk over the system and the store, and starts systemd.
# shellcheck disable=SC2154 # user_mode.py writes the variables to /parts.
set -eu
# BusyBox finds its other programs through /proc.
# shellcheck disable=SC3038
(exec -a mount /bin/sh -t proc proc /proc)
# shellcheck disable=SC1091
. /parts
mkdir -p /store /new /upper/root /upper/store /work/root /work/store /var/tmp /tmp
chmod 1777 /var/tmp /tmp
mount -t hostfs -o ro,/nix/store store /store
insmod "${kernel#/nix}"/usr/lib/uml/modules/*/kernel/fs/overlayfs/overlay.ko
mount -t overlay -o "lowerdir=${settings#/nix}:${packages#/nix},upperdir=/upper/root,workdir=/work/root" root /new

cd /new
mkdir -p dev proc sys run root tmp var work nix/store nix/var usr/local/bin .old
mount -t overlay -o lowerdir=/store,upperdir=/upper/store,workdir=/work/store store nix/store
# The engines' layers and Tare's scratch folder cannot be on an overlay.
for folder in var tmp nix/var; do mount --bind "/$folder" "$folder"; done
ln -s /run var/run
mount -t tmpfs -o mode=755 run run
mkdir run/outside
mount -t hostfs -o /state/outside outside run/outside
mount -t hostfs -o /scratch work work
ln -s "$tare/bin/tare" usr/local/bin

# This kernel has no nftables for IP. So the machine's engines and Tare's own get the other iptables of the same package.
for root in "" $engines; do
  for name in iptables ip6tables; do ln -sf xtables-legacy-multi ".$root/usr/sbin/$name"; done
done

mount --move /dev dev
mount --move /proc proc
pivot_root . .old
# shellcheck disable=SC2016 # The new shell is the system's own.
exec /bin/sh -c 'umount -l /.old && exec /lib/systemd/systemd --unit=script.service'

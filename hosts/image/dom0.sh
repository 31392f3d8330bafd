#!/bin/sh
# Starts what any dom0 runs: the backends, the store and the guests' consoles.
set -eu

modprobe=$(cat /proc/sys/kernel/modprobe)
"$modprobe" -a xenfs xen-evtchn xen-gntdev xen-privcmd xen-blkback xen-netback loop
# Without it Xen knows no frequencies or sleep states. Not every firmware has them.
"$modprobe" -q xen-acpi-processor || true
mount -t xenfs xenfs /proc/xen

mkdir -p /run/xen /run/xenstored /var/lib/xen /var/lib/xenstored /var/log/xen
for link in run lock; do [ -e /var/$link ] || ln -s /run /var/$link; done
# xl complains without it.
mkdir -p /etc/xen
touch /etc/xen/xl.conf
xenstored --pid-file /run/xenstored.pid
xen-init-dom0
xenconsoled --pid-file /run/xenconsoled.pid

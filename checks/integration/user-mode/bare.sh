#!/bin/sh
# The first process of the bare machine, whose only program is this shell. Runs the script, and powers off.
# BusyBox finds its other programs through /proc.
# shellcheck disable=SC3038
(exec -a mount /bin/sh -t proc proc /proc)
mkdir -p /sys /dev/pts /dev/shm /tmp /var/tmp /work /outside
chmod 1777 /tmp /var/tmp
mount -t sysfs sysfs /sys
mount -t devpts devpts /dev/pts
insmod /veth.ko
ln -s /proc/self/fd /dev/fd
mount -t hostfs -o /state/outside outside /outside
mount -t hostfs -o /scratch work /work
cd /work && sh -e /outside/script </dev/null >/outside/output 2>&1
echo $? >/outside/status
poweroff -f

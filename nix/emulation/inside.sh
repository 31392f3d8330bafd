#!/bin/sh
# In the emulated host: replays the script on a RAM disk, and prints the answers on the console.
# shellcheck disable=SC2154,SC2086 # default.nix sets the variables. $MODULES is a list of names.
set -eu

/sbin/modprobe -qa $MODULES || true
if grep -qw svm /proc/cpuinfo; then /sbin/modprobe kvm_amd; fi
# An emulated disk would answer in real time, and the timings would no longer repeat.
/sbin/modprobe brd rd_nr=1 rd_size=1572864
mke2fs -q -t ext4 -b 4096 -I 256 -E nodiscard,lazy_itable_init,lazy_journal_init /dev/ram0
/bin/mount -t ext4 -o noinit_itable /dev/ram0 /var/tmp

answers=/run/answers
mkdir -p $answers/proc
cat /proc/cpuinfo >$answers/proc/cpuinfo
cat /proc/meminfo >$answers/proc/meminfo
cat /proc/device-tree/model /sys/class/dmi/id/product_name >$answers/model 2>/dev/null || true
echo "$(uname -rm) $(nproc)" >$answers/system
replay /script $answers /var/tmp/tare-replay "$STEP_LIMIT"

dmesg -n 1
echo "tare-answers: begin"
tar -C $answers -cz . | base64
echo "tare-answers: end"
# Powering off does not wait for the serial port.
stty -F /dev/console -echo
sleep 1

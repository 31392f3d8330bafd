#!/bin/sh
# In the emulated host: runs the study on a RAM disk, and prints the result folder on the console.
# shellcheck disable=SC2154,SC2086 # default.nix sets $MODULES, a list of names.
set -eu

/sbin/modprobe -qa $MODULES || true
if grep -qw svm /proc/cpuinfo; then /sbin/modprobe kvm_amd; fi
# An emulated disk would answer in real time, and the timings would no longer repeat.
/sbin/modprobe brd rd_nr=1 rd_size=1572864
mke2fs -q -t ext4 -b 4096 -I 256 -E nodiscard,lazy_itable_init,lazy_journal_init /dev/ram0
/bin/mount -t ext4 -o noinit_itable /dev/ram0 /var/tmp

# The study's own guest is the proof that KVM works, so the minute that a test guest would take is saved.
mkdir -p /root/.local/state/tare
echo "{\"boot\": \"$(cat /proc/sys/kernel/random/boot_id)\", \"cause\": \"\"}" >/root/.local/state/tare/probe-kvm.json

# Through a pipe, for plain lines.
HOME=/root runner /run/results /var/tmp 2>&1 | cat

dmesg -n 1
echo "tare-results: begin"
tar -C /run/results -cz . | base64
echo "tare-results: end"
# Powering off does not wait for the serial port.
stty -F /dev/console -echo
sleep 1

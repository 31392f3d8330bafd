#!/bin/sh
# In the emulated machine: lets the CPU halt thousands of times, and prints the clock to the nanosecond.
mkdir /proc
mount -t proc proc /proc
ip link set lo up
echo napping
ping -q -c 15000 -i 0.001 127.0.0.1
grep 'now at' /proc/timer_list
sleep 1
reboot -f

#!/bin/sh
# Usage, in the node's room: prepare NAME BRIDGE ADDRESS
# Puts the machine's settings out of the components' reach, and gives the node a name and a network.
set -eu
name=$1 bridge=$2 address=$3

# Each start is of a new cluster.
rm -rf /state/node
mkdir /state/node

mount -o remount,bind,ro /sys

# Only the network's sysctls are the node's own.
mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
# kubelet will not start unless it can set these, so it gets copies.
mkdir /run/sysctl
for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
  [ -e /proc/sys/$setting ] || continue
  copy=/run/sysctl/${setting##*/}
  cat /proc/sys/$setting >"$copy"
  mount --bind "$copy" /proc/sys/$setting
done

hostname "$name"
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

ip link set lo up
# Without an address of its own, a bridge borrows one from a pod, and changes it when that pod goes.
ip link add "$bridge" address 02:00:00:00:00:01 type bridge
ip address add "$address/24" dev "$bridge"
ip link set "$bridge" up

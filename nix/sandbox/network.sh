#!/bin/sh
# Usage, in a new network namespace: network OWN-ADDRESS PEER-ADDRESS
# Links this namespace to a second one, which stands for the machine at the other end of a cable.
set -eu

# `ip -netns` would mount a new /sys, which a user namespace may not.
at_peer() { nsenter --net=/run/netns/peer ip "$@"; }

ip link set lo up
ip netns add peer
ip link add wire type veth peer name wire netns peer
ip address add "$1/24" dev wire
ip link set wire up
at_peer address add "$2/24" dev wire
at_peer link set wire up
at_peer link set lo up
ip route add default via "$2"
at_peer route add default via "$1"
# Rootless networking forwards pings through unprivileged sockets. The range cannot name an unmapped group.
range=/proc/sys/net/ipv4/ping_group_range
echo "0 65534" 2>/dev/null >$range || echo "0 0" >$range

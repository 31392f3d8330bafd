#!/bin/sh
# Usage, as a service of an agent on the machine's own network: machine-link CARD OWN-ADDRESS PEER-ADDRESS MARK
# Links that network to a new namespace for the peer, which MARK then names. Both go when this process ends.
set -eu
if [ "$1" != --inside ]; then exec unshare --net "$0" --inside "$@"; fi
card=$2 own=$3 peer=$4 mark=$5

on_machine() { nsenter --target=$PPID --net ip "$@"; }

ip link add wire type veth peer name "$card" netns $PPID
on_machine address add "$own/24" dev "$card"
on_machine link set "$card" up
ip address add "$peer/24" dev wire
ip link set wire up
ip link set lo up
ip route add default via "$own"
ln -sf /proc/$$/ns/net "$mark"
echo linked
exec sleep inf

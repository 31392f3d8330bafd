#!/bin/sh
# xl calls this for each of a guest's devices. Nothing needs removing: each goes with its domain.
# shellcheck disable=SC2154 # xl and the launcher set the variables.
set -eu

case $1 in
add)
  xenstore-write "$XENBUS_PATH/physical-device" "$(stat -c %t:%T "$(xenstore-read "$XENBUS_PATH/params")")"
  ;;
online)
  # Process 1 is the lab's first.
  nsenter --net=/run/dom0-network ip link set "$vif" netns 1
  ip address add 198.19.1.1/24 dev "$vif"
  ip link set "$vif" up
  echo 1 >/proc/sys/net/ipv4/ip_forward
  xenstore-read "$XENBUS_PATH/frontend-id" >"$state/domain"
  ;;
*) exit 0 ;;
esac
xenstore-write "$XENBUS_PATH/hotplug-status" connected

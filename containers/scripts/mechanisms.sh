#!/bin/sh
# Usage, in a room: mechanisms [--without-cgroups] [--without-bridge-filter] COMMAND...
# Gives an engine the stock mechanisms that can be had here. The facts of the launch tell which those were.
set -eu

has_cgroups=$(grep -x 0::/tare-agent /proc/self/cgroup || true)
while :; do
  case $1 in
  --without-cgroups) has_cgroups= ;;
  # Docker loads br_netfilter, which then filters every bridge. The setting belongs to this network namespace.
  --without-bridge-filter) sysctl -qew net.bridge.bridge-nf-call-iptables=0 net.bridge.bridge-nf-call-ip6tables=0 2>/dev/null || true ;;
  *) break ;;
  esac
  shift
done

if [ -z "$has_cgroups" ]; then
  mount -o remount,bind,ro /sys/fs/cgroup
  # The engine's root holds the settings that it needs in that case.
  [ ! -d /etc/without-cgroups ] || cp -R /etc/without-cgroups/. /etc
  : >/run/without-cgroups
fi

# Engines look here for AppArmor, and load their profile through it.
if grep -qsx Y /sys/module/apparmor/parameters/enabled; then
  mount -t securityfs securityfs /sys/kernel/security 2>/dev/null || true
fi
exec "$@"

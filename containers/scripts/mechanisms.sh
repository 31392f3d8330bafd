#!/bin/sh
# Usage, in a room: mechanisms [--without-cgroups] [--without-bridge-filter]
#                              [--apparmor-namespace=NAME [--machine-profiles]] COMMAND...
# Gives an engine the stock mechanisms that can be had here. The facts of the launch tell which those were.
set -eu

has_cgroups=$(grep -x 0::/tare-agent /proc/self/cgroup || true)
namespace='' machine_profiles=''
while :; do
  case $1 in
  --without-cgroups) has_cgroups= ;;
  # Docker loads br_netfilter, which then filters every bridge. The setting belongs to this network namespace.
  --without-bridge-filter) sysctl -qew net.bridge.bridge-nf-call-iptables=0 net.bridge.bridge-nf-call-ip6tables=0 2>/dev/null || true ;;
  --apparmor-namespace=*) namespace=${1#*=} ;;
  --machine-profiles) machine_profiles=yes ;;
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

# The kernel has one list of profiles for the whole machine. A docker-default that an old Docker left there would be
# reused by the user's newer one, which then cannot kill its containers. In a namespace, the engine's profiles get
# the namespace's name before their own, and the engine neither sees nor replaces the machine's.
enter_namespace() {
  label=/proc/self/attr/apparmor/current
  [ -e $label ] || label=/proc/self/attr/current
  mkdir -p "$security/apparmor/policy/namespaces/$namespace" && echo "changeprofile :$namespace:unconfined" >$label
}

# Engines look here for AppArmor, and load their profiles through it.
security=/sys/kernel/security
if [ -n "$namespace" ] && grep -qsx Y /sys/module/apparmor/parameters/enabled && mount -t securityfs securityfs $security 2>/dev/null; then
  if [ -n "$machine_profiles" ]; then
    # The user named a profile of the machine. The engine may use that, but load none.
    mount -o remount,bind,ro $security
  elif ! enter_namespace 2>/dev/null; then
    umount $security
  fi
fi
exec "$@"

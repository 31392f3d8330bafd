#!/bin/sh
# Usage, in a room: lxc bridge COMMAND...               makes the bridge that lxc-net would, and runs the command
#                   lxc execute NAME STATE [--publish=PORT]... COMMAND...
#                                                       runs the command in a container whose root is STATE/root
#                   lxc describe                        prints the AppArmor profile that a container gets
set -eu

if [ -d /sys/kernel/security/apparmor ]; then
  profile=$(sed -n 's/^lxc.apparmor.profile = //p' /etc/lxc/default.conf)
else
  profile=unconfined
fi
if [ "$1" = describe ]; then exec echo "lxc_profile=$profile"; fi

if [ "$1" = bridge ]; then
  shift
  ip link add lxcbr0 type bridge
  ip address add 10.0.3.1/24 dev lxcbr0
  ip link set lxcbr0 up
  echo 1 >/proc/sys/net/ipv4/ip_forward
  /usr/sbin/iptables -t nat -A POSTROUTING -s 10.0.3.0/24 ! -d 10.0.3.0/24 -j MASQUERADE
  mkdir -p /run/addresses /var/lib/lxc /var/cache/lxc
  # LXC makes its cgroups beside the first process's, if that has systemd's name for it.
  if [ ! -e /run/without-cgroups ]; then
    mkdir -p /sys/fs/cgroup/init.scope
    echo $$ >/sys/fs/cgroup/init.scope/cgroup.procs
  fi
  exec "$@"
fi

name=$2 state=$3
shift 3

# A name keeps its address. Only one of several containers that start at once can make the folder.
number=2
until [ -e /run/addresses/$number/"$name" ] || mkdir /run/addresses/$number 2>/dev/null; do number=$((number + 1)); done
: >/run/addresses/$number/"$name"

while [ "${1#--publish=}" != "$1" ]; do
  /usr/sbin/iptables -t nat -I PREROUTING ! -i lxcbr0 -p tcp --dport "${1#--publish=}" -j DNAT --to-destination 10.0.3.$number
  shift
done

config=/run/addresses/$number/config
cat >$config <<CONFIG
lxc.include = /etc/lxc/default.conf
lxc.include = /usr/share/lxc/config/common.conf
lxc.rootfs.path = dir:$state/root
lxc.net.0.ipv4.address = 10.0.3.$number/24
lxc.net.0.ipv4.gateway = 10.0.3.1
lxc.console.path = none
lxc.tty.max = 0
lxc.apparmor.profile = $profile
CONFIG
[ ! -e /run/without-cgroups ] || printf 'lxc.%s =\n' cgroup.devices.deny cgroup.devices.allow cgroup2.devices.deny cgroup2.devices.allow >>$config
PATH=/usr/sbin:/usr/bin exec lxc-execute --name="$name" --rcfile=$config -- "$@"

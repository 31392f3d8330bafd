#!/bin/sh
# Prints NAME=VALUE for what a program here can see, and may size its work by. nix/sandbox/facts.sh has more.
awk -F '  +' 'NR > 1 { print "limit on " substr($1, 5) "=" $2 ":" $3 }' /proc/self/limits
df -Pm /dev/shm 2>/dev/null | awk 'NR == 2 { print "MiB of /dev/shm=" $2 }'
echo "name servers=$(sed -n 's/^nameserver//p' /etc/resolv.conf 2>/dev/null | xargs | grep . || echo none)"
echo "MTU=$(cat /sys/class/net/*/mtu 2>/dev/null | sort -n | head -n 1)"
if [ -t 1 ]; then echo "output=a terminal"; else echo "output=no terminal"; fi
cd /proc/sys || exit 0
grep -sH . kernel/shm* kernel/msgm* kernel/sem fs/mqueue/* net/core/somaxconn net/ipv4/ip_local_port_range net/ipv4/tcp_* |
  grep -v _key: | sed 's/:/=/' | tr '/\t' '. '
exit 0

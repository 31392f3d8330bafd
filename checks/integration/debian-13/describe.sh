#!/bin/sh
# Prints all that a run must leave as it was, each line after the name of its kind.
set -u
list() { sort | sed "s/^/$1 /"; }

# Listing the sysctls makes systemd mount this, so it must come before the mounts are listed.
ls /proc/sys/fs/binfmt_misc/ >/dev/null
list profile </sys/kernel/security/apparmor/profiles
find /sys/kernel/security/apparmor/policy/namespaces -mindepth 1 -maxdepth 1 | list profile
grep -H . /sys/kernel/security/apparmor/policy/profiles/*/sha256 | list profile
cut -d ' ' -f 1 /proc/modules | list module
list mount </proc/mounts
grep -r '^' --include=cgroup.subtree_control --include=cgroup.type /sys/fs/cgroup | list cgroup
# Asking would load the module.
[ ! -d /sys/module/nf_tables ] || nft --stateless list ruleset | list firewall
{ ip -brief address; ip route; } | list network
counters='^(fs\.(dentry-state|file-nr|inode-|quota|aio-nr)|kernel\.(random\.|ns_last_pid|pty\.nr|perf_event_max_sample_rate)|.*nf_conntrack_count)'
sysctl --all 2>/dev/null | grep -Ev "$counters" | list sysctl
# shellcheck disable=SC2009 # This lists every process but its own.
ps --no-headers -o user,comm --deselect --ppid 2 | grep -Ev 'udev-worker| (ps|grep|sort|sed|sh)$' | list process
find / /run /run/lock /tmp /var/tmp /var/lib /etc /root /root/.local/* /home/user -mindepth 1 -maxdepth 1 2>/dev/null | list file
sed -n 's/^Package: //p' /var/lib/dpkg/status | list package

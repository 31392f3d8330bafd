#!/bin/sh
# Prints NAME=VALUE for what a benchmark here would find: what must be equal across platforms, and what settings do.

field() { sed -n "s/^$2:[[:space:]]*//p" "$1"; }

own_group=$(sed -n 's/^0:://p' /proc/self/cgroup)

# The tightest limit may be on any level, so all that are visible are listed.
limit() {
  group=/sys/fs/cgroup${own_group%/}
  found=
  while [ "$group" != /sys/fs ]; do
    [ ! -r "$group/$1" ] || found="$found, $(cat "$group/$1")"
    group=$(dirname "$group")
  done
  found=${found#, }
  echo "${found:-none visible}"
}

# Prints the least of the numbers on its input, with a unit.
tightest() { sort -g | awk -v unit="$1" 'NR == 1 { print $1 unit } END { if (!NR) print "none" }'; }

# The user's own engine may still use cgroup v1, whose files come second.
cpu_limit() {
  { limit cpu.max | tr , '\n'; cat /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us 2>/dev/null | xargs; } |
    awk '$1 ~ /^[0-9]+$/ { print $1 / $2 }' | tightest ""
}

memory_limit() {
  { limit memory.max | tr , '\n'; cat /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null; } |
    awk '$1 ~ /^[0-9]+$/ && length($1) < 18 { printf "%.10g\n", $1 / 1048576 }' | tightest " MiB"
}

# A cgroup that is shared with the engine lists processes from outside this PID namespace, as 0.
# In the kernel's first PID namespace, only a guest's agent is alone in its cgroup.
has_own_cgroup() {
  [ "$own_group" = /tare-agent ] || [ "$(readlink /proc/self/ns/pid)" != 'pid:[4026531836]' ] || return 1
  grep -qs . "/sys/fs/cgroup$own_group/cgroup.controllers" && ! grep -qx 0 "/sys/fs/cgroup$own_group/cgroup.procs"
}

default_route() {
  ip route 2>/dev/null | while read -r destination _ gateway _ card _; do
    [ "$destination" = default ] || continue
    if [ -e "/sys/class/net/$card/tun_flags" ]; then echo "by a tap to $gateway"; else echo "to $gateway"; fi
  done | head -n 1 | grep . || echo none
}

# The last mount on the longest prefix of the working path.
mount=$(awk -v path="$PWD/" '
  { point = ($2 == "/") ? "/" : $2 "/" }
  index(path, point) == 1 && length(point) >= longest { longest = length(point); type = $3 ($4 ~ /volatile/ ? ", ignoring fsync" : "") }
  END { print type }' /proc/self/mounts)

cat <<FACTS
user=$(id -u):$(id -g)
user_namespace=$(awk '{ print $3 == 4294967295 ? "no" : "yes"; exit }' /proc/self/uid_map)
environment=$(env | grep -Ev '^(PWD|OLDPWD|SHLVL|_)=' | sort | xargs)
working_path=$PWD
cpus=$(nproc)
allowed_cpus=$(field /proc/self/status Cpus_allowed_list)
memory=$(field /proc/meminfo MemTotal)
kernel=$(uname -r)
own_cgroup=$(if has_own_cgroup; then echo yes; else echo no; fi)
cgroup_cpu=$(limit cpu.max)
cgroup_memory=$(limit memory.max)
cpu_limit=$(cpu_limit)
memory_limit=$(memory_limit)
open_files=$(awk '/^Max open files/ { print $4 }' /proc/self/limits)
seccomp=$(field /proc/self/status Seccomp | sed 's/0/off/; s/1/strict/; s/2/filter/')
apparmor=$(cat /proc/self/attr/apparmor/current 2>/dev/null || echo absent)
capabilities=$(field /proc/self/status CapEff)
speculative_store_bypass=$(field /proc/self/status Speculation_Store_Bypass)
indirect_branch_speculation=$(field /proc/self/status SpeculationIndirectBranch)
scratch_filesystem=$mount
network=$(awk 'NR > 1 { print $1 }' /proc/net/route | sort -u | xargs)
default_route=$(default_route)
FACTS
tare-cpu-facts

# A guest that Tare booted. A container in it sees no addresses in /proc/iomem.
if grep -qs tare.depth= /proc/cmdline; then
  bytes=0
  while read -r range _ use; do
    [ "$use" != "System RAM" ] || bytes=$((bytes + 0x${range#*-} - 0x${range%-*}))
  done </proc/iomem
  # The firmware keeps less than one MiB.
  [ $bytes = 0 ] || echo "guest_memory=$(((bytes + 1048575) / 1048576)) MiB"
  sed -n 's/.*tare\.warmed=\([^ ]*\).*/guest_warmed=\1/p' /proc/cmdline
  sed -n 's/.*tare\.pinned=\([^ ]*\).*/guest_pinned=\1/p' /proc/cmdline
  disk=$(grep -lsx tare-scratch /sys/block/*/serial) && echo "guest_disk_cache=$(cat "${disk%/*}/queue/write_cache")"
fi
exit 0

#!/bin/sh
# Prints NAME=VALUE for what must be equal across platforms, as a benchmark here would find it.

field() { sed -n "s/^$2:[[:space:]]*//p" "$1"; }

# The tightest limit may be on any level, so all that are visible are listed.
limit() {
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
  found=
  while [ "$group" != /sys/fs ]; do
    [ ! -r "$group/$1" ] || found="$found, $(cat "$group/$1")"
    group=$(dirname "$group")
  done
  found=${found#, }
  echo "${found:-none visible}"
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
memory=$(field /proc/meminfo MemTotal)
kernel=$(uname -r)
cgroup_cpu=$(limit cpu.max)
cgroup_memory=$(limit memory.max)
seccomp=$(field /proc/self/status Seccomp | sed 's/0/off/; s/1/strict/; s/2/filter/')
speculative_store_bypass=$(field /proc/self/status Speculation_Store_Bypass)
indirect_branch_speculation=$(field /proc/self/status SpeculationIndirectBranch)
scratch_filesystem=$mount
network=$(awk 'NR > 1 { print $1 }' /proc/net/route | sort -u | xargs)
FACTS

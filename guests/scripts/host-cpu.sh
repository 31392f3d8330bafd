#!/bin/sh
# Says how to give a guest the CPUs of this machine, whose /proc and /sys are under $MACHINE_ROOT.
# Usage: host-cpu model          prints QEMU's -cpu
#        host-cpu mitigations    prints the arguments with which this kernel was told which mitigations to use
#        host-cpu place COUNT    prints QEMU's -smp, and the CPU that each of the guest's is to stay on
set -eu
root=${MACHINE_ROOT:-}

# Plain `host` hides the caches' real sizes, and every flag that this QEMU has no name for or cannot migrate. Among
# those are the ones by which a CPU says that it needs no mitigation. On AMD, only topoext can tell a guest of SMT.
model() {
  case " $(sed -n '/^flags/ { p; q; }' "$root/proc/cpuinfo") " in
  *" topoext "*) echo host,migratable=off,host-cache-info=on,topoext=on ;;
  " flags"*) echo host,migratable=off,host-cache-info=on ;;
  *) echo host ;;
  esac
}

mitigations() {
  names='mitigations|(no)?(k?pti|spectre_[a-z0-9_]+|spec_[a-z_]+)|ssbd|retbleed|l1tf|mds|tsx|tsx_async_abort|srbds|tsa'
  names="$names|mmio_stale_data|(gather|reg_file)_data_sampling|indirect_target_selection"
  sed 's/ -- .*//' "$root/proc/cmdline" | tr ' ' '\n' | grep -Ex "($names)(=[a-z0-9_,-]+)?" | xargs
}

# QEMU cannot tell a guest that some of its cores are slower than others.
has_unlike_cores() {
  [ -e "$root/sys/devices/cpu_atom" ] || [ "$(cat "$root"/sys/devices/system/cpu/cpu*/cpu_capacity 2>/dev/null | sort -u | wc -l)" -gt 1 ]
}

# A guest gets whole cores before second threads, as the host's scheduler would give them to as many processes. It
# gets the last ones, since the first serves most interrupts.
choose() {
  tare-list-cpus "$root" | awk '{ print threads[$3]++, $0 }' | sort -k1,1n -k3,3nr -k4,4nr | head -n "$1"
}

# Prints nothing unless the sockets are alike and the cores are too, which is all that QEMU can describe. A guest that
# is pinned and misinformed would crowd two threads of one core, so it is better left to the host's scheduler.
place() {
  ! has_unlike_cores || return 0
  # QEMU numbers a guest's CPUs by socket, then by core, then by thread.
  choose "$1" | sort -k3,3n -k4,4n -k2,2n | awk -v count="$1" '
    !threads_of[$4]++ { cores++; if (!cores_of[$3]++) sockets++ }
    { cpus = cpus " " $2 }
    END {
      if (NR != count + 0) exit
      for (core in threads_of) if (threads_of[core] * cores != NR) exit
      for (socket in cores_of) if (cores_of[socket] * sockets != cores) exit
      print NR ",sockets=" sockets ",cores=" cores / sockets ",threads=" NR / cores cpus
    }'
}

case $1 in
model) model ;;
mitigations) mitigations ;;
place) place "$2" ;;
esac

#!/bin/sh
# Usage: tare-cpu-facts [ROOT]
# Prints the facts in which a guest's CPUs may differ from its host's. One that cannot be seen from here is left out.
root=${1:-}

# On x86 most flags describe the hardware around the cores, and no guest has those. These are the ones that speed code up.
speed_flags='s?sse.*|avx.*|amx.*|fma|f16c|bmi.|adx|popcnt|v?aes|v?pclmulqdq|sha_ni|gfni|erms|fsrm|(inv)?pcid|pdpe1gb'
features=$(sed -n '/^flags/ { p; q; }' "$root/proc/cpuinfo" | tr ' ' '\n' | grep -Ex "$speed_flags" | sort | xargs)
[ -n "$features" ] || features=$(sed -n '/^Features/ { s/.*: *//p; q; }' "$root/proc/cpuinfo")
[ -z "$features" ] || echo "cpu_features=$features"

tare-list-cpus "$root" | awk '
  function counted(count, noun) { return count " " noun (count == 1 ? "" : "s") }
  !seen_socket[$2]++ { sockets++ }
  !seen_core[$3]++ { cores++ }
  END { if (NR) print "cpu_topology=" counted(sockets, "socket") ", " counted(cores, "core") ", " counted(NR, "thread") }'

# Only what this kernel does to its own processes is listed. Microcode slows a guest and its host alike, what guards
# against guests costs native nothing, and a guest cannot know whether its host has SMT.
cd "$root/sys/devices/system/cpu/vulnerabilities" 2>/dev/null || exit 0
awk '
  FILENAME == "vmscape" || !/^(Mitigation|Vulnerable)[:,;] / || /^[A-Za-z]*: (No )?[Mm]icrocode/ { next }
  {
    sub(/^Mitigation: /, "")
    sub(/; (VMX:|SMT) .*/, "")
    gsub(/[;,] [-A-Za-z]*: Not affected/, "")
    if ($0 != "Vulnerable") listed = listed (listed ? ", " : "") FILENAME " (" $0 ")"
  }
  END { print "mitigations=" (listed ? listed : "none") }' [a-z]*

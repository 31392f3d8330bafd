#!/bin/sh
# Usage: tare-list-cpus [ROOT]
# Prints a line for each CPU that this process may run on: its number, its socket, and the first CPU of its core.
awk -v cpus="${1:-}/sys/devices/system/cpu" '
  function number_in(file,  line) {
    getline line <file
    close(file)
    return line == "" ? "" : line + 0
  }
  $1 == "Cpus_allowed_list:" {
    count = split($2, ranges, ",")
    for (i = 1; i <= count; i++) {
      ends = split(ranges[i], range, "-")
      for (cpu = range[1] + 0; cpu <= range[ends] + 0; cpu++) {
        topology = cpus "/cpu" cpu "/topology"
        # A CPU that is offline has no topology.
        core = number_in(topology "/thread_siblings_list")
        if (core != "") print cpu, number_in(topology "/physical_package_id"), core
      }
    }
  }' "${1:-}/proc/self/status"

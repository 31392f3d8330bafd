#!/bin/sh
# The first process of an emulated machine: times each program at one, two and four times some loops.
for program in dhrystone:20000 whetstone:100; do
  for times in 1 2 4; do "${program%:*}" $((${program#*:} * times)); done |
    awk -F '[:,]' -v name="${program%:*}" '
      /"correct": true/ { seconds[++runs] = $4 }
      END {
        ratio = runs == 3 ? (seconds[3] - seconds[2]) / (seconds[2] - seconds[1]) : 0
        print name, seconds[1], seconds[2], seconds[3], (ratio > 1.9 && ratio < 2.1 ? "grows in proportion" : "is WRONG")
      }'
done
sleep 1
reboot -f

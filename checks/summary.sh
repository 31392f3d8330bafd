#!/bin/sh
# Usage: summary.sh RECORDS SECONDS
# Prints the last lines of `tare check`, and exits 1 if anything failed.
#
# RECORDS/steps has a line for each step: its name, exit status, seconds and log file, separated by tabs.
# RECORDS/left-out, if it is there, has "FILE: COUNT" for the slow tests that did not run.
# A step whose log ends in pytest's totals counts as that many tests. Any other step counts as one.
set -eu

exec awk -F '\t' -v left_out="$1/left-out" -v seconds="$2" '
function duration(total) {
  return total < 60 ? total " s" : int(total / 60) " min " total % 60 " s"
}

function count_of(word, totals) {
  return match(totals, "[0-9]+ " word) ? substr(totals, RSTART, RLENGTH) + 0 : 0
}

function add_reason(reason, count) {
  if (!(reason in skips)) reasons[++reason_count] = reason
  skips[reason] += count
}

# Sets `totals` and `last_line`, and gathers the reasons that pytest gave for its skips.
function read_log(file, line, count) {
  totals = last_line = ""
  while ((getline line <file) > 0) {
    gsub(/\033\[[0-9;]*m|\r/, "", line)
    if (line != "") last_line = line
    if (line ~ /^(=+ )?[0-9]+ (passed|failed|skipped|error).* in [0-9.]+s/) totals = line
    if (line ~ /^SKIPPED \[[0-9]+\] /) {
      count = substr(line, 10) + 0
      sub(/^SKIPPED \[[0-9]+\] [^ ]+ /, "", line)
      add_reason(line, count)
    }
  }
  close(file)
}

{
  name = $1; status = $2
  read_log($4)
  step_passed = totals == "" ? status == "0" : count_of("passed", totals)
  step_failed = count_of("failed", totals) + count_of("error", totals)
  step_skipped = count_of("skipped", totals)
  if (status == "77") {
    verdict = "skipped"; step_skipped = 1
    sub(/^skipped: /, "", last_line)
    add_reason(name ": " last_line, 1)
  } else if (status != "0") {
    verdict = "FAILED"
    if (!step_failed) step_failed = 1
  } else if (step_skipped) {
    verdict = step_passed ? "passed, but " step_skipped " skipped" : "skipped"
  } else {
    verdict = "passed"
  }
  printf "%s: %s (%s)\n", verdict, name, duration($3)
  passed += step_passed; failed += step_failed; skipped += step_skipped
}

END {
  if (skipped) print "Skipped:"
  for (i = 1; i <= reason_count; i++) printf "%5d  %s\n", skips[reasons[i]], reasons[i]
  while ((getline line <left_out) > 0) {
    split(line, parts, ": ")
    sub(/.*\/test_/, "", parts[1]); sub(/[.]py$/, "", parts[1])
    slow += parts[2]; files = files (files == "" ? "" : ", ") parts[1] " " parts[2]
  }
  if (slow) printf "Left out: %d slow tests, which `./tare check slow` runs (%s)\n", slow, files
  print "Total time: " duration(seconds)
  printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
  exit failed > 0
}' "$1/steps"

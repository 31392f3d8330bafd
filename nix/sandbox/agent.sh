#!/bin/sh
# Runs inside every platform, and does what the runner sends on standard input, one call a line.
# Output passes through as it comes. Each call ends with a report, which starts with the byte 036.
# The runner's lines set $seal, which is in no command's environment, so no output can pass for a report.
# shellcheck disable=SC2317,SC2034 # Everything here is used by the lines that arrive.

PATH=$1/bin
export PATH
newline='
'
services=
unset seal

report() { printf '\036%stare %s %s\n' "${seal:-}" "$1" "$2"; }

# job COMMAND...
job() {
  ("$@") </dev/null 2>&1
  report finished $?
}

# pausing COMMAND...: a job that reads the input itself, on descriptor 3, to learn when its turns begin.
pausing() { job "$@" 3<&0; }

# enter COMMAND...: the command starts another agent, which has the input until it ends.
enter() {
  "$@" 2>&1
  report left $?
}

# serve TEXT COMMAND...: keeps the command running until this agent ends, and returns once it has printed the text.
serve() {
  text=$1 log=$(mktemp)
  shift
  "$@" </dev/null >"$log" 2>&1 &
  services="$! $services"
  until grep -qF "$text" "$log"; do
    if ! grep -qs '^State:.[^Z]' "/proc/$!/status"; then
      tail -n 20 "$log"
      report finished 1
      return
    fi
    sleep 0.02
  done
  report finished 0
}

# once MARK COMMAND...
once() {
  mark=$1
  shift
  [ -e "$mark" ] || { mkdir -p "${mark%/*}" && "$@" && touch "$mark"; }
}

# within FOLDER COMMAND...: with the same environment on every platform.
within() {
  cd "$1" || return
  shift
  exec env -i PATH="$PATH" HOME="$PWD" LC_ALL=C "$@"
}

# renew FOLDER: empties it, and writes out what is pending so that the next tool does not pay for it.
renew() {
  rm -rf "$1" && mkdir -p "$1" && sync -f "$1"
}

# tidy FOLDER: renews it, unless it is empty.
tidy() {
  for file in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -e "$file" ] || [ -L "$file" ]; then
      renew "$1"
      return
    fi
  done
}

# counters: prints how long this cgroup has been throttled, and has waited for each resource, in microseconds.
counters() {
  while read -r line; do
    case $line in 0::*) group=/sys/fs/cgroup${line#0::} ;; esac
  done </proc/self/cgroup
  grep -Hs -e '^throttled_usec' -e '^some' "$group/cpu.stat" "$group"/*.pressure || true
}

umask 022
# Engines pass this on, so that a container may schedule in real time with no further capability.
# shellcheck disable=SC3045 # This is dash.
ulimit -r 99 2>/dev/null
report ready 0
while IFS= read -r line && [ "$line" != leave ]; do
  eval "$line"
done

for service in $services; do
  kill "$service" 2>/dev/null
  wait "$service" 2>/dev/null
done
exit 0

#!/bin/sh
# Usage: idle-memory LAUNCH CLIENT MOST
# Starts up to MOST instances of a waiting shell, and prints the memory that each adds when 1, 10 and 50 are up.
# LAUNCH is a line of shell that starts one, named by $instance. Processes called CLIENT only attach to an instance.
set -eu
launch=$1 client=$2 most=$3

# Prints, in KiB, what the processes of this sandbox hold that the kernel cannot drop: anonymous and shared memory,
# and page tables. Pages that several share count once.
held() {
  for process in /proc/[0-9]*; do
    [ "$process" = /proc/$$ ] || cat "$process/status" "$process/smaps_rollup" 2>/dev/null || true
  done | awk -v client="$client" '
    $1 == "Name:" { counts = $2 != client && $2 != "awk" && $2 != "cat" && $2 != "idle-memory" }
    counts && $1 ~ /^(VmPTE|Pss_Anon|Pss_Shmem):$/ { total += $2 }
    END { print total + 0 }'
}

folder=$(mktemp -d)
mkfifo -m 666 "$folder/input"
# Every instance waits for this input to end.
exec 3<>"$folder/input"
trap 'exec 3>&-; wait; rm -rf "$folder"' EXIT

before=$(held)
for instance in $(seq "$most"); do
  # Engines open their output again, some as another user, so each gets a pipe.
  (eval "exec $launch" <"$folder/input" 2>&1 | cat >"$folder/$instance") 3>&- &
  until grep -qsx waiting "$folder/$instance"; do
    if ! grep -qs '^State:.[^Z]' "/proc/$!/status"; then
      echo "failed: instance $instance did not start: $(tail -n 1 "$folder/$instance")"
      exit 1
    fi
    sleep 0.02
  done
  case $instance in
  1 | 10 | 50)
    # The helpers that only start an instance need a moment to end.
    sleep 0.5
    echo "instances: $instance, added: $(($(held) - before)) KiB"
    ;;
  esac
done

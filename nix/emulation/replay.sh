#!/bin/sh
# Usage: replay SCRIPT-FOLDER ANSWERS-FOLDER WORKSPACE SECONDS
# Plays the runner's part in each launch of a script, and keeps the agent's answers. tare_runner.replay is the other half.
# A launch ends at the first line that gets no answer within SECONDS.
set -eu
script=$1 answers=$2 workspace=$3 limit=$4

# Copies the agent's output up to its next report, and logs when and how that ended.
await() {
  outcome=answered
  # shellcheck disable=SC2016 # This is awk.
  timeout "$limit" awk '{ print } /\036tare (ready|finished|left) [0-9]+\r?$/ { found = 1; exit } END { exit !found }' \
    <&4 3>&- 4<&- >"$folder/$step" || if [ $? = 1 ]; then outcome=ended; else outcome=hung; fi
  read -r uptime _ </proc/uptime
  echo "$uptime $outcome" >>"$folder/log"
  step=$((step + 1))
  [ $outcome = answered ]
}

# Reads a launch: the command that opens its sandbox, and then the lines for its agent.
replay_launch() {
  rm -rf "$folder" "$pipes"
  mkdir -p "$folder" "$pipes" "$workspace/state" "$workspace/scratch"
  # An unprivileged engine must be able to open its output again.
  mkfifo -m 666 "$pipes/in" "$pipes/out"
  IFS= read -r command
  eval "exec env -i LC_ALL=C $command" <"$pipes/in" >"$pipes/out" 2>&1 &
  sandbox=$! step=0
  exec 3>"$pipes/in" 4<"$pipes/out"
  while await && IFS= read -r line; do
    (printf '%s\n' "$line" >&3) || true
  done
  exec 3>&- 4<&-
  [ $outcome = answered ] || kill -KILL $sandbox 2>/dev/null || true
  wait $sandbox || true
}

pipes=$answers/.pipes
for launch in "$script"/*; do
  [ -e "$launch" ] || break
  folder=$answers/${launch##*/}
  replay_launch <"$launch"
  echo "launch ${launch##*/}: $outcome, at $uptime s"
  if [ $outcome != answered ]; then
    # A killed engine may have left its state half written. Its last processes need a moment to go.
    sleep 1
    rm -rf "$workspace"
  fi
done
rm -rf "$pipes"

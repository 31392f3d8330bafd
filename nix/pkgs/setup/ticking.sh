# shellcheck shell=sh
# Shows that a long step of the set-up is still going. src/tare_runner/ticker.py does the same once there is a Python.

# Usage: tick STEP
tick() {
  seconds=0
  # The nap must not hold open a pipe that the caller reads to its end.
  while sleep 4 2>/dev/null && kill -0 $$ 2>/dev/null; do
    seconds=$((seconds + 4))
    clock=$(printf '%d:%02d' $((seconds / 60)) $((seconds % 60)))
    if [ -t 2 ]; then printf '\r%-7s\r' "$clock"; else echo "tare: still $1 ($clock)"; fi >&2
  done
}

# Usage: ticking STEP PROGRAM ARGUMENT...
ticking() {
  tick "$1" </dev/null >/dev/null &
  ticker=$! status=0
  shift
  "$@" || status=$?
  kill $ticker 2>/dev/null || true
  [ ! -t 2 ] || printf '\r%7s\r' '' >&2
  return $status
}

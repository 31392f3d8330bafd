#!/bin/sh
# Usage: glmark2 SCENES SECONDS OPTION...
# Starts a display of its own, checks that a scene is drawn correctly, and then runs the scenes, or `all`.
set -eu
[ $# -ge 2 ] || { echo "usage: glmark2 SCENES SECONDS OPTION..." >&2 && exit 2; }
scenes=$1 seconds=$2
shift 2

mkfifo display
Xvfb -displayfd 3 -nolisten tcp -noreset -xkbdir "$SHARE/X11/xkb" -screen 0 1920x1080x24 3>display >server.log 2>&1 &
trap 'kill $! 2>/dev/null; wait' EXIT
read -r number <display || { cat server.log && exit 1; }
export DISPLAY=":$number"

glmark2 --data-path="$SHARE/glmark2" --validate --benchmark=build | grep Validation
[ "$scenes" = all ] || for scene in $scenes; do set -- "$@" "--benchmark=$scene"; done
glmark2 --data-path="$SHARE/glmark2" "--benchmark=:duration=$seconds" "$@"

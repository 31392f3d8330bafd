#!/bin/sh
# Usage: glmark2 SCENES SECONDS OPTION...
# Starts a display of its own, checks that a scene is drawn correctly, and then runs the scenes, or `all`.
set -eu
[ $# -ge 2 ] || { echo "usage: glmark2 SCENES SECONDS OPTION..." >&2 && exit 2; }
[ "$1" = --displayed ] || exec "$WITH_DISPLAY" "$0" --displayed "$@"
scenes=$2 seconds=$3
shift 3

glmark2 --data-path="$SHARE/glmark2" --validate --benchmark=build | grep Validation
[ "$scenes" = all ] || for scene in $scenes; do set -- "$@" "--benchmark=$scene"; done
glmark2 --data-path="$SHARE/glmark2" "--benchmark=:duration=$seconds" "$@"

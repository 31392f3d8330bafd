#!/bin/sh
# Usage: glmark2 gpu|software SCENES SECONDS OPTION...
# Starts a display of its own, checks that a scene is drawn correctly, and then runs the scenes, or `all`.
set -eu
[ $# -ge 3 ] || { echo "usage: glmark2 gpu|software SCENES SECONDS OPTION..." >&2 && exit 2; }
[ "$1" = --displayed ] || LIBGL_ALWAYS_SOFTWARE=1 exec "$WITH_DISPLAY" "$0" --displayed "$@"
renderer=$2 scenes=$3 seconds=$4
shift 4

# A platform that happens to see a GPU draws in software too, unless every platform is to draw on one.
if [ "$renderer" = gpu ]; then
  echo "tare: drawing on a GPU"
  unset LIBGL_ALWAYS_SOFTWARE
  export LD_LIBRARY_PATH="$FOR_GPU/lib:$GPU_LIBRARY_PATH" LIBGL_DRIVERS_PATH="$FOR_GPU/dri"
  export __EGL_VENDOR_LIBRARY_DIRS="$FOR_GPU/vendors" __GL_SHADER_DISK_CACHE=0
fi

glmark2 --data-path="$SHARE/glmark2" --validate --benchmark=build | grep Validation
[ "$scenes" = all ] || for scene in $scenes; do set -- "$@" "--benchmark=$scene"; done
glmark2 --data-path="$SHARE/glmark2" "--benchmark=:duration=$seconds" "$@"

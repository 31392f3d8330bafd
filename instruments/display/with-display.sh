#!/bin/sh
# Usage: with-display COMMAND...
set -eu
mkfifo display
Xvfb -displayfd 3 -nolisten tcp -noreset -xkbdir "$KEYBOARDS" -screen 0 1920x1080x24 3>display >server.log 2>&1 &
trap 'kill $! 2>/dev/null; wait; rm display' EXIT
read -r number <display || { cat server.log && exit 1; }
DISPLAY=":$number" "$@"

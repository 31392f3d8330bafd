#!/bin/sh
# Runs nginx in the working folder, with the one page that it serves.
set -eu
printf '%4096s' tare >page
exec "$NGINX" -p "$PWD" -e stderr -c "$CONFIGURATION"

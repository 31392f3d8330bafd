#!/bin/sh
# Runs nginx in the working folder, with the one page that it serves.
set -eu
yes tare | head -c 4096 >page
exec "$NGINX" -p "$PWD" -e stderr -c "$CONFIGURATION"

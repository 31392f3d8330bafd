#!/bin/sh
# Usage, at the peer: enter-load-root CHROOT IMAGES COMMAND...
# Runs the command in the load generator's own root.
set -eu
chroot=$1 images=$2
shift 2

# A pod may not mount anything, and has been given that root as its own.
[ -z "${KUBERNETES_SERVICE_HOST:-}" ] || exec "$@"

folder=${TARE_STATE:-/state}/load
"$images" unpack load "$folder"
exec "$chroot" "$folder/root" "$@"

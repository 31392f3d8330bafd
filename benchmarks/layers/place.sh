#!/bin/sh
# Usage, in the working folder: place-layer-files read|write
# Makes `files` there lead to the benchmark's files, and brings them into the page cache.
set -eu
in_image=/srv/layer-files/$1

# Natively, in a guest and on a volume, the files are ordinary ones on the scratch disk.
if [ -d "$in_image" ] && [ "$(stat -c %d "$in_image")" = "$(stat -c %d .)" ]; then
  ln -s "$in_image" files
else
  cp -R "$FILES/layer-files/$1" files
  chmod -R u+w files
fi
cat files/* >/dev/null

#!/bin/sh
# Builds the files with which glmark2 draws on a GPU.
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir -p "$out/lib" "$out/dri" "$out/vendors"

# glmark2 tries this name before libGL.so.1.
ln -s "$redirection/bin/draw-on-gpu" "$out/lib/libGL.so"

# Debian's drivers are all one file, under many names.
for driver in swrast crocus iris radeonsi r600 nouveau virtio_gpu vmwgfx v3d vc4 panfrost lima msm etnaviv; do
  ln -s "$mesa" "$out/dri/${driver}_dri.so"
done

# The first that has a GPU draws. NVIDIA's library is the machine's own.
vendor() { echo "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"libEGL_$2.so.0\"}}" >"$out/vendors/$1-$2.json"; }
vendor 1 nvidia
vendor 2 mesa

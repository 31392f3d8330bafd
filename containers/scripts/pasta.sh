#!/bin/sh
# Podman 4.3 knows only slirp4netns, and calls this in its place: OPTION... NETWORK-NAMESPACE tap0
# It starts pasta with the options that later versions of Podman give it.
set -eu
# Podman reads the help for the one option that it insists on.
if [ "$1" = --help ]; then
  echo --enable-ipv6
  exit
fi
while [ $# -gt 2 ]; do shift; done

pasta --quiet --config-net --no-map-gw -t none -u none -T none -U none --pid "$XDG_RUNTIME_DIR/pasta.$$" --netns "$1"
# Podman waits for a byte on one descriptor, and closes the other when the container has ended.
printf 1 >&4
read -r _ <&3 || true
read -r pid <"$XDG_RUNTIME_DIR/pasta.$$"
kill "$pid"

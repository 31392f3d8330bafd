#!/bin/sh
# Prints the Debian mirrors to try, one a line: $TARE_MIRROR, or else those in apt's configuration.
set -eu

if [ -n "${TARE_MIRROR:-}" ]; then
  echo "${TARE_MIRROR%/}"
elif command -v apt-get >/dev/null; then
  # shellcheck disable=SC2016 # These are apt's placeholders.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
    sed -En 's#^(bullseye|bookworm|trixie|forky|sid|(old)*stable|testing|unstable) main (.*[^/])/*$#\3#p' |
    awk '!seen[$0]++'
fi

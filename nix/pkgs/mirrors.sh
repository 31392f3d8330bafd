#!/bin/sh
# Prints the Debian mirrors to try, one a line: $TARE_MIRROR, or else those in apt's configuration and then public ones.
# The last public one is Debian's archive of old releases. They are plain HTTP, since every file is checked anyway.
set -eu

if [ -n "${TARE_MIRROR:-}" ]; then
  echo "${TARE_MIRROR%/}"
  exit
fi

# Usage: describe_source LISTS FOLDER
# Prints the source's Release file. apt keeps it among its lists, unless it has never been updated.
describe_source() {
  for name in InRelease Release; do
    if cat "$1_$name" 2>/dev/null; then return; fi
  done
  for name in InRelease Release; do
    rm -f "$work/release"
    if /usr/lib/apt/apt-helper -o Acquire::Retries=0 -o Acquire::http::Timeout=10 -o APT::Sandbox::User="$(id -un)" \
      download-file "$2$name" "$work/release" </dev/null >/dev/null 2>&1; then
      cat "$work/release"
      return
    fi
  done
}

# A browser's repository is `stable main` too, so each source is asked whose it is. Debian's security updates have
# the same origin and another label.
apts_mirrors() {
  # shellcheck disable=SC2016 # These are apt's placeholders.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(BASE_URI) $(FILENAME)' 'Component: main' |
    sed -En 's#_main_binary-[^_]*_Packages[^_]*$##p' | awk '!seen[$0]++' |
    while read -r mirror folder lists; do
      if describe_source "$lists" "$folder" | grep -x 'Label: Debian' >/dev/null; then echo "$mirror"; fi
    done
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
{
  ! command -v apt-get >/dev/null || apts_mirrors
  echo "${TARE_PUBLIC_MIRRORS-$(cat "$(dirname "$0")/public-mirrors.txt")}" | tr ' ' '\n'
} | sed 's#/*$##' | awk 'NF && !seen[$0]++'

#!/bin/sh
# Usage: linters.sh LINTER ARGUMENT...
# Runs a linter that Debian 12 lacks, at a pinned version, installing it under the user's cache on first use.
# Exits 77 when it cannot be had.
set -eu

name=$1
shift
case $name in
ruff) version=0.16.9 installer=micromamba ;;
statix) version=0.5.8 installer=micromamba ;;
actionlint) version=1.7.12 installer=micromamba ;;
nixpkgs-fmt) version=1.3.0 installer=cargo ;;
*) echo "unknown linter $name" >&2 && exit 2 ;;
esac

home=${XDG_CACHE_HOME:-$HOME/.cache}/tare/linters/$name-$version
if [ ! -x "$home/bin/$name" ]; then
  if ! command -v "$installer" >/dev/null; then
    echo "$name $version needs $installer, which is not on PATH" >&2
    exit 77
  fi
  rm -rf "$home"
  case $installer in
  micromamba) micromamba create --quiet --yes --prefix "$home" --override-channels --channel conda-forge "$name=$version" ;;
  # An optimised build takes minutes, and saves less than a second.
  cargo) cargo install --quiet --debug --locked --root "$home" "$name@$version" ;;
  esac >&2 || exit 77
fi
[ $# != 0 ] || set -- .
exec "$home/bin/$name" "$@"

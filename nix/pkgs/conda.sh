#!/bin/sh
# Usage: conda.sh DERIVATION
# Puts the programs that a derivation of conda.nix pins into the store. None of them runs before its hash is checked.
# shellcheck disable=SC2086 # The packages and programs are lists of names.
set -eu

wanted=$(nix-store --query --outputs "$1")
packages=$(nix-store --query --binding packages "$1")
programs=$(nix-store --query --binding programs "$1")

die() {
  printf 'tare: %s\n  %s\n' "$1" "$2" >&2
  exit 1
}

# shellcheck disable=SC2016 # It is a command for the user to type.
command -v micromamba >/dev/null || die "micromamba fetches $packages, and is not on PATH." \
  'Install micromamba. If sudo hides it, use `sudo env PATH="$PATH" ./tare ...`.'

work=$(mktemp -d -p /var/tmp)
export MAMBA_ROOT_PREFIX="$work" CONDA_PKGS_DIRS="$work/pkgs" XDG_CACHE_HOME="$work"
# Removing the prefix also takes it off the list in ~/.conda.
trap 'micromamba env remove --quiet --yes --prefix="$work/prefix" </dev/null >/dev/null 2>&1 || true; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

echo "tare: fetching $packages" >&2
# The C library, which is all that they need, comes from the lock.
micromamba create --quiet --yes --prefix="$work/prefix" --no-deps --skip-run-link-scripts \
  --override-channels --channel=conda-forge $packages </dev/null >&2 ||
  die "micromamba could not install $packages." "Check that it can reach conda-forge."

folder=$work/${wanted#*-}
mkdir "$folder"
(cd "$work/prefix/bin" && cp -L $programs "$folder")
hash=$(nix-hash --type sha256 --base32 "$folder")
[ "$hash" = "$(nix-store --query --binding outputHash "$1")" ] ||
  die "the download of $packages has the hash $hash, which is not the pinned one." "Check micromamba's mirror."
nix-store --add-fixed --recursive sha256 "$folder" >/dev/null

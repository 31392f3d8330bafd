#!/bin/sh
# The files of the two benchmarks. Each is named by its number, and begins with it.
# shellcheck disable=SC2154 # Nix sets the variables.
make_files() {
  mkdir -p "$out/layer-files/$1"
  for number in $(seq "$2"); do
    yes "$number" | head -c "$3" >"$out/layer-files/$1/$number"
  done
}
make_files read 500 4096
make_files write 200 32768

#!/bin/sh
# The files of the two benchmarks. Each is named by its number, and holds lines of it.
# shellcheck disable=SC2154 # Nix sets the variables.

# This is not `yes | head`: a builder may ignore SIGPIPE, and BusyBox's `yes` then may never end.
make_files() {
  mkdir -p "$out/layer-files/$1"
  awk -v folder="$out/layer-files/$1" -v count="$2" -v size="$3" 'BEGIN {
    for (number = 1; number <= count; number++) {
      for (text = number "\n"; length(text) < size;) text = text text
      file = folder "/" number
      printf "%s", substr(text, 1, size) >file
      close(file)
    }
  }'
}
make_files read 500 4096
make_files write 200 32768

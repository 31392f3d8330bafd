#!/bin/sh
# Usage: kernel-build prepare CONFIG, then kernel-build time JOBS TARGET
# kcbench's method: a fresh output folder, a stock configuration, the source in the page cache, and a timed `make`.
set -eu

# With these fixed, every platform must build the same bytes.
export KBUILD_BUILD_TIMESTAMP=@1 KBUILD_BUILD_USER=tare KBUILD_BUILD_HOST=tare KBUILD_BUILD_VERSION=1 TMPDIR="$PWD"

kbuild() {
  make -s -C linux O="$PWD/built" CC="$COMPILER" HOSTCC="$COMPILER" HOSTLDFLAGS="$LINKING" "$@" >log 2>&1 || {
    tail -n 30 log
    exit 1
  }
}

case ${1:-} in
prepare)
  mkdir linux
  if [ "$2" = tinyconfig ]; then archive=$PRUNED; else archive=$WHOLE; fi
  tar -xf "$archive" -C linux --strip-components=1 --no-same-owner
  kbuild "$2"
  ;;
time)
  start=$(date +%s%N)
  kbuild -j "$2" "$3"
  end=$(date +%s%N)
  objects=$(find "built/${3%vmlinux}" -name '*.o' | wc -l)
  product=built/$3
  [ "$3" = vmlinux ] || product=$(find "$product" -name '*.o' | sort)
  # shellcheck disable=SC2086 # Several files, whose names hold no spaces.
  digest=$(cat $product | sha256sum | cut -c 1-16)
  # shellcheck disable=SC2086
  if readelf -h $product >/dev/null; then correct=true; else correct=false; fi
  printf '{"target": "%s", "objects": %d, "nanoseconds": %d, "correct": %s, "proof": "%d objects, SHA-256 %s"}\n' \
    "$3" "$objects" $((end - start)) $correct "$objects" "$digest"
  ;;
*)
  echo "usage: kernel-build prepare CONFIG | time JOBS TARGET" >&2
  exit 2
  ;;
esac

#!/bin/sh
# Usage: pinned-nix.sh FOLDER
# Unpacks the lock's Nix there, with every library that it loads, so that FOLDER/bin/nix runs on any Linux.
set -eu
folder=$1
here=$(dirname "$(dirname "$0")")
# shellcheck source=nix/pkgs/downloading.sh
. "$here/downloading.sh"

case $(uname -m) in
x86_64) arch=amd64 loader=ld-linux-x86-64.so.2 ;;
aarch64) arch=arm64 loader=ld-linux-aarch64.so.1 ;;
esac
locks=$here/locks/debian-12

# Prints nix-bin and the libraries that it needs, as download_pins takes them. The lock has a line for each package.
list_pins() {
  archive=https://snapshot.debian.org/archive/debian/$(sed -n 's/.*"snapshot": "\(.*\)".*/\1/p' "$locks/release.json")
  awk -F '"' -v archive="$archive" '
    function add(name,  count, fields, i, file) {
      if (listed[name]++) return
      count = split(lines[name], fields, "\"")
      file = fields[10]
      sub(/.*\//, "", file)
      print name, file, fields[14], archive, fields[10]
      for (i = 18; i < count; i += 2) if (fields[i] ~ /^(lib|zlib)/ && fields[i] !~ /-perl$/) add(fields[i])
    }
    { lines[$2] = $0 }
    END { add("nix-bin") }' "$locks/$arch.json"
}

quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# Usage: write_starter FILE
# The loader is given the libraries, since LD_LIBRARY_PATH would reach the programs that Nix starts.
write_starter() {
  triplet=$(uname -m)-linux-gnu
  mkdir -p "$(dirname "$1")"
  cat >"$1" <<END
#!/bin/sh
folder=$(quote "$folder")
root=\$folder/root
NIX_LIBEXEC_DIR=\$folder/libexec exec "\$root/lib/$triplet/$loader" --inhibit-cache --argv0 ${1##*/} \\
  --library-path "\$root/usr/lib/nix:\$root/usr/lib/$triplet:\$root/lib/$triplet:\$root/usr/lib" "\$root/usr/bin/nix" "\$@"
END
  chmod +x "$1"
}

if ! { [ -x $helper ] || command -v curl >/dev/null; } || ! can_unpack_deb; then
  echo "tare: without apt, Tare needs curl, tar and xz to fetch Nix. Install those, or Nix 2.8 or later." >&2
  exit 1
fi
make_work_folder
list_pins >"$work/pins"
download_pins
require_downloaded

# An interrupted copy must not pass for a whole one.
new=$folder.new
rm -rf "$new"
mkdir -p "$new"
for deb in "$work"/good/*; do unpack_deb "$deb" "$new/root"; done
for program in "$new"/root/usr/bin/nix*; do write_starter "$new/bin/${program##*/}"; done
write_starter "$new/libexec/nix/build-remote"
rm -rf "$folder"
mv "$new" "$folder"

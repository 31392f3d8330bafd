#!/bin/sh
# Turns a workload's images into what an engine starts from. The runner has laid each out as an OCI folder.
# Usage: images archive NAME FILE     an archive that Docker and Podman load
#        images rootfs NAME FILE      its files, as one tar
#        images unpack NAME FOLDER    its files as FOLDER/root, with nothing that was written there before
#        images binds FOLDER PATH...  the same for these folders of the image `main`
#        images setup CHROOT COMMAND...   runs the command in the image `setup`, and adds its changes as a layer
#        images send                  beside a guest: hands the images in, once the guest asks
#        images receive               in a guest
set -eu
state=${TARE_STATE:-/state}
port=5311

# Only the machine's own root can give files their owners.
is_rootless() { if [ "$(id -u)" = 0 ] && grep -q 4294967295 /proc/self/uid_map; then echo false; else echo true; fi; }

unpack() {
  rm -rf "$2"
  umoci --log=error raw unpack --rootless="$(is_rootless)" --image "$state/workload/$1:localhost/tare-$1:latest" "$2"
  # A layer has filled the holes of sparse files. Writing a file back keeps its links, and its folder's times.
  # shellcheck disable=SC2016 # The inner shell expands it.
  [ ! -f "$2/.tare/sparse" ] || (cd "$2" && xargs --null --max-args=1 sh -ec \
    '[ -f "$0" ] || exit 0; cp -a "$0" .tare/file; cp -af --sparse=always .tare/file "$0"; rm .tare/file' <.tare/sparse)
}

list_temporary() { find "$1/tmp" -maxdepth 1 -printf '%m %U %G %P\n' | sort; }

# Files come and go in /tmp, so there only what remains counts.
is_untouched() {
  [ -e copied ] && [ -z "$(find root -cnewer copied ! -path root/tmp -print -quit)" ] &&
    [ "$(list_temporary root)" = "$(list_temporary original)" ]
}

# Where a file lies in memory can move a program's speed, so no two launches may share a copy of one that they use.
# The others can stay, which saves most of a launch's time. Under `noatime`, no file shows that it was read.
renew_root() {
  : >used
  ! is_untouched || find root -type f -anewer copied -printf '%P\0' >used
  rm -f copied
  if [ -s used ]; then
    (cd original && xargs --null cp -a --parents --remove-destination --target-directory=../root) <used
  else
    # On ext4, a new name takes it away from the inodes that are deleted here. See sandbox/block_groups.py.
    rm -rf root root.*
    cp -aT original "$(mktemp -d root.XXXXXX)"
    mv root.* root
  fi
  : >copied
  # The first measurement must not pay for writing these files out.
  sync -f .
  until touch now && [ -n "$(find now -newer copied)" ]; do sleep 0.002; done
}

case $1 in
archive) mkdir -p "${3%/*}" && tar --create --dereference --file="$3" -C "$state/workload/$2" . ;;
rootfs)
  mkdir -p "${3%/*}"
  unpack "$2" "$3.files"
  tar --create --numeric-owner --file="$3" -C "$3.files" .
  rm -rf "$3.files"
  ;;
unpack)
  mkdir -p "$3"
  if [ ! -d "$3/original" ]; then
    unpack "$2" "$3/unfinished"
    # An engine may hide the image's /run under an empty one. The start of a command then puts this copy there.
    if [ ! -L "$3/unfinished/run" ] && [ -n "$(ls -A "$3/unfinished/run")" ]; then
      rm -rf "$3/unfinished/run/.tare" "$3/unfinished/.tare/run"
      mkdir "$3/unfinished/run/.tare"
      cp -a "$3/unfinished/run" "$3/unfinished/.tare/run"
    fi
    mv "$3/unfinished" "$3/original"
  fi
  cd "$3"
  renew_root
  ;;
binds)
  mkdir -p "$2" && cd "$2"
  shift 2
  if [ ! -d original ]; then
    unpack main "$PWD/image"
    rm -rf unfinished && mkdir -p unfinished/tmp
    for path; do mkdir -p "unfinished${path%/*}" && mv -T "image$path" "unfinished$path"; done
    rm -rf image && mv unfinished original
  fi
  renew_root
  ;;
setup)
  image=$state/setup:localhost/tare-setup:latest chroot=$2
  shift 2
  umoci --log=error unpack --rootless="$(is_rootless)" --image "$image" "$state/setup/bundle"
  "$chroot" "$state/setup/bundle/rootfs" "$@"
  umoci --log=error repack --image "$image" "$state/setup/bundle"
  ;;
send)
  network=198.19.$((${TARE_DEPTH:-0} + 1))
  echo waiting
  until ip address | grep -qF "$network.1/" && nc "$network.2" $port -e tar --create -C "$state" workload; do sleep 0.2; done
  ;;
receive) exec nc -l -p $port -e tar --extract -C "$state" ;;
esac

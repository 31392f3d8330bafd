#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir -p root/bin root/dev root/proc root/sys
cp -r "$modules/usr/lib" root
cp "$busybox" root/bin
ln -s busybox root/bin/sh
cp "$init" root/init
chmod -R u+w root
chmod +x root/init
cd root || exit
find . -exec touch -h -d @1 {} +
find . | sort | cpio --quiet --create --format=newc --reproducible --owner=0:0 >"$out"

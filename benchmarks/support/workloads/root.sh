#!/bin/sh
# A workload's root: its image or packages, its folders at their own paths, and what every engine expects to find.
# shellcheck disable=SC2154 # Nix sets the variables.
cp -RP "$base" "$out"
chmod -R u+w "$out"
cd "$out" || exit
[ -z "$mounts" ] || { cp -RP "$mounts/." . && chmod -R u+w .; }

# Links here could lead an engine's mounts elsewhere.
for folder in dev etc nix proc run scratch sys tmp usr usr/bin usr/lib var; do
  [ ! -L $folder ] || rm $folder
  mkdir -p $folder
done
mkdir -p nix/store

absent() { [ ! -e "$1" ] && [ ! -L "$1" ]; }
if absent bin; then ln -s usr/bin bin; fi
if absent bin/sh; then ln -s "$shell/bin/sh" bin/sh; fi
if absent etc/passwd; then echo 'root:x:0:0:root:/tmp:/bin/sh' >etc/passwd; fi
if absent etc/group; then echo 'root:x:0:' >etc/group; fi
if absent etc/os-release && absent usr/lib/os-release; then echo ID=tare >etc/os-release; fi
rm -f etc/hosts etc/resolv.conf etc/hostname
echo '127.0.0.1 localhost' >etc/hosts

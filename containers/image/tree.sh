#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir "$out"
cd "$out" || exit
mkdir -p dev etc nix/store proc run scratch sys tmp usr/bin var
ln -s "$programs"/bin/* usr/bin
ln -s usr/bin bin
for folder in $folders; do
  mkdir -p srv
  cp -R "$folder"/* srv
done
printf 'root:x:0:0:root:/tmp:/bin/sh\nnobody:x:65534:65534:nobody:/tmp:/bin/sh\n' >etc/passwd
printf 'root:x:0:\nnogroup:x:65534:\n' >etc/group
printf 'ID=tare\nNAME=Tare\n' >etc/os-release

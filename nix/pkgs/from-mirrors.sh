#!/bin/sh
# Builds a pin, in the first executable's shell: takes the file from the first address that has the right bytes.
# shellcheck disable=SC2154 # from-mirrors.nix sets the variables.

# Debian's build of this wget crashes if it is given its own time limit, -T.
download() { timeout 1800 wget -q -O "$out" "$1" && echo "$outputHash  $out" | sha256sum -cs; }

for mirror in $mirrors; do
  if download "$mirror/$file"; then exit; fi
done

# The snapshot archive limits its rate. This wget cannot check a certificate, and the hash makes that needless.
for pause in 0 5 30; do
  sleep $pause
  if download "http:${url#*:}"; then exit; fi
done
echo "${file##*/} is on none of $mirrors, and $url did not give it." >&2
exit 1

#!/bin/sh
# Usage, in a sandbox: install LAYER
# Installs Debian packages with dpkg, maintainer scripts included, and packs the result as an image's layer.
# shellcheck disable=SC2154,SC2086 # debian.nix sets the variables in capitals, which are lists of store paths.
set -eu

if [ "$1" = --inside ]; then
  export PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive LC_ALL=C HOME=/root
  # Nothing is configured yet, so the few that all others count on come first, whatever they say that they need.
  for deb in $FIRST; do dpkg --force-depends --install "$deb"; done
  dpkg --force-depends --skip-same-version --unpack $ESSENTIAL
  dpkg --force-depends --configure --pending
  [ -z "$OTHERS" ] || dpkg --force-depends --unpack $OTHERS
  exec dpkg --configure --pending
fi

root=/state/installing
mkdir -p $root
cd $root
mkdir -p dev etc/dpkg/dpkg.cfg.d nix/store proc scratch sys var/lib/dpkg
for folder in bin sbin lib lib64; do mkdir -p usr/$folder && ln -s usr/$folder $folder; done
for deb in $ESSENTIAL; do dpkg-deb -x "$deb" /state/deb && tar -C /state/deb -c . | tar -x --keep-directory-symlink && rm -r /state/deb; done
: >var/lib/dpkg/status
ln -s mawk usr/bin/awk
echo '127.0.0.1 localhost' >etc/hosts
# As in Debian's own images: no manuals, and no server starts because it was installed.
printf '%s\n' force-unsafe-io force-confnew 'path-exclude=/usr/share/man/*' 'path-include=/usr/share/man/man?' \
  'path-exclude=/usr/share/doc/*' 'path-include=/usr/share/doc/*/copyright' 'path-exclude=/usr/share/locale/*' >etc/dpkg/dpkg.cfg.d/tare
printf '#!/bin/sh\nexit 101\n' >usr/sbin/policy-rc.d
chmod +x usr/sbin/policy-rc.d

mount --rbind /nix/store nix/store
if grep -q 4294967295 /proc/self/uid_map; then
  "$CHROOT" $root "$0" --inside
else
  "$CHROOT" $root "$ONE_USER" "$0" --inside || echo "tare-warning: without root, not every package could be configured. Run Tare with sudo."
fi
umount --lazy nix/store
tar --create --file="$1" --numeric-owner --xattrs --xattrs-include=security.capability --format=posix .
cd /
rm -rf $root

#!/bin/sh
# Usage, in a new mount namespace: mock-gpu.sh LIBRARY COMMAND...
# Runs the command on a machine whose only GPU is a mock: its devices are /dev/null under other names, and LIBRARY is
# its driver. The machine's own /dev and /run stay as they are.
set -eu
library=$1
shift

# The machine may keep the settings of its resolver in /run, and the command may need to fetch.
resolver=$(readlink -m /etc/resolv.conf) settings=$(cat /etc/resolv.conf || true)
mount -t tmpfs -o mode=755 run /run
case $resolver in /run/*) mkdir -p "${resolver%/*}" && echo "$settings" >"$resolver" ;; esac
mkdir -p /run/dev /run/opengl-driver/lib
mount -t tmpfs -o mode=755 dev /run/dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/std* /dev/ptmx /run/dev
for folder in pts shm net; do
  mkdir /run/dev/$folder
  [ ! -d /dev/$folder ] || mount --rbind /dev/$folder /run/dev/$folder
done
mount --move /run/dev /dev
mkdir /dev/dri
for name in nvidiactl nvidia0 nvidia-uvm dri/renderD128; do mknod -m 666 /dev/$name c 1 3; done

cd /run/opengl-driver/lib
for name in libcuda libnvidia-ptxjitcompiler; do
  cp "$library" $name.so.550.1
  ln -s $name.so.550.1 $name.so.1
done
cd "$OLDPWD"
exec "$@"

#!/bin/sh
# Usage, in new network, PID and mount namespaces: own-docker.sh ROOM ROOT CRUN FOLDER COMMAND...
# Runs the command on what looks like a machine with Docker installed. The daemon is real, and has ROOT as its root.
set -eu
room=$1 root=$2 crun=$3 folder=$4
shift 4

mkdir "$folder/state" "$folder/scratch" "$folder/bin"
unshare --mount "$room" "$root" "$folder/state" "$folder/scratch" sh -c "
  : >/run/without-cgroups
  PATH=/usr/sbin:/usr/bin exec dockerd --data-root=/state/data --exec-opt=native.cgroupdriver=cgroupfs \
    --add-runtime=mine=$crun --default-runtime=mine --log-driver=local" >"$folder/log" 2>&1 &
daemon=$!
until grep -q "API listen on" "$folder/log"; do
  kill -0 $daemon
  sleep 0.1
done

printf '#!/bin/sh\nexec nsenter --target=%s --mount /usr/bin/docker "$@"\n' $daemon >"$folder/bin/docker"
chmod +x "$folder/bin/docker"
PATH=$folder/bin:$PATH "$@"

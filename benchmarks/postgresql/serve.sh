#!/bin/sh
# Makes a database in the working folder, and serves it to anyone. Only the peer can reach it.
set -eu

# PostgreSQL refuses to run as root. Where a platform maps no other user, a user namespace gives root another name.
if [ "$(id -u)" = 0 ]; then
  if chown 65534:65534 . 2>/dev/null; then exec setpriv --reuid=65534 --regid=65534 --clear-groups "$0"; fi
  exec unshare --map-user=65534 --map-group=65534 "$0"
fi

initdb --pgdata=data --username=tare --auth=trust --no-locale --no-sync >/dev/null
echo "host all all all trust" >>data/pg_hba.conf
exec postgres -D data -c listen_addresses=0.0.0.0 -c unix_socket_directories=

#!/bin/sh
# Usage, in the node's room: keys ADDRESS
# Makes an authority for this start alone, a certificate for the servers, and one for their clients.
set -eu
umask 077
mkdir /state/node/keys
cd /state/node/keys

certify() {
  name=$1 subject=$2
  shift 2
  openssl req -config /dev/null -x509 -days 3650 -subj "$subject" -out "$name.crt" \
    -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout "$name.key" "$@"
}

certify ca /CN=tare-authority -addext basicConstraints=critical,CA:TRUE -addext keyUsage=keyCertSign
# etcd is also a client of itself.
certify server /CN=tare-server -CA ca.crt -CAkey ca.key \
  -addext extendedKeyUsage=serverAuth,clientAuth -addext "subjectAltName=IP:127.0.0.1,IP:$1"
certify client /O=system:masters/CN=tare -CA ca.crt -CAkey ca.key -addext extendedKeyUsage=clientAuth
rm ca.key
openssl ecparam -name prime256v1 -genkey -noout -out tokens.key

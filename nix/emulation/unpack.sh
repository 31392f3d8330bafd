#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
mkdir "$out"
tr -d '\r' <"$console" >text
sed '/^tare-results: begin/,$d' text >"$out/console.log"
sed '1,/^tare-results: begin/d; /^tare-results: end/,$d' text | base64 -d | tar -C "$out" -xz
HOME=$PWD tare report "$out" >/dev/null || { cat "$out/console.log" && exit 1; }

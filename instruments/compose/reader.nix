# bin/read-compose FILE
{ pkgs }:
pkgs.program "read-compose" { } [ "${pkgs.set "compose"}/bin/python3" "-IB" "-Xutf8" ./read.py ]

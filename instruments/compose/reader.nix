# bin/docker-compose and bin/read-yaml.
{ pkgs, newer }:
let
  # Debian 13's, with Debian 12's C library, whose files stay on the mirrors.
  compose = pkgs.tools "compose" {
    packages = [ ];
    debs = map pkgs.lock.pin (pkgs.lock.closure [ "libc6" ] [ ]) ++ map newer.lock.pin newer.ownSets.compose.packages;
    programs.docker-compose = "usr/libexec/docker/cli-plugins/docker-compose";
  };
  yaml = pkgs.program "read-yaml" { } [ "${pkgs.set "python-runner"}/bin/python3" "-IB" "-Xutf8" ./read_yaml.py "${pkgs.set "yaml"}/usr/lib/python3/dist-packages" ];
in
pkgs.join "compose-reader" [ compose yaml ]

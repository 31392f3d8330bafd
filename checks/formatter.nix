{ pkgs, ... }: pkgs.program "format" { } [ "${pkgs.shell}/bin/sh" "${./linters.sh}" "nixpkgs-fmt" ]

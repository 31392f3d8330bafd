# What debian_machine.py installs and boots Debian 13 with.
lab:
let
  inherit (lab) pkgs;
in
pkgs.file "debian-13.json" (builtins.toJSON {
  qemu = pkgs.set "qemu-amd64";
  installer = pkgs.root "installer" pkgs.sets.installer;
  keyring = "${pkgs.set "apt"}/usr/share/keyrings/debian-archive-keyring.gpg";
  netcat = "${pkgs.shell}/bin/nc";
})

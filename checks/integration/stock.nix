# What test_stock.py boots its Debian system with: the guest's kernel, and Tare as a machine without Nix holds it.
lab:
let
  target = lab.hosts.x86;
  inherit (target) pkgs;
  debian = import ../../nix/os/debian { inherit pkgs; };
  system = debian.make { name = "stock"; kind = "guest"; units = { }; };
  engines = [ "docker" "podman" "docker:installed" "podman:installed" ];
  inherit ((target.holding [ "view" "sysbench-cpu" "tcp-latency" "copy-up" ]).installedWith engines) tare;
in
pkgs.file "stock.json" (builtins.toJSON {
  inherit tare;
  inherit (system) kernel initrd;
  inherit (debian) linux;
  closure = pkgs.closure tare;
  qemu = pkgs.set "qemu-amd64";
  disks = pkgs.set "disks";
  installer = pkgs.root "installer" pkgs.sets.installer;
})

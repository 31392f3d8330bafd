# An ARM machine that has Debian's own Nix and an empty store, and the derivations that a run on it will need.
{ lab }:
let
  inherit (lab.hosts.aarch64) pkgs;
  onArm = (import ../../nix/lib).mkLab { system = "aarch64-linux"; };
  inherit (import ../../nix/os/settings.nix) units;

  debian = pkgs.root "debian-with-nix" {
    packages = [ "nix-bin" "dpkg" ] ++ lab.workloadPackages.unpacked;
    links."usr/bin/awk" = "usr/bin/mawk";
    files = (import ../../nix/sandbox { inherit pkgs; }).accounts // {
      "etc/machine-id" = "61726d2d6275696c6465722d74617265\n";
      # The first line is the user's to add. The others stand for a network and for Debian's nix-setup-systemd.
      "etc/nix/nix.conf" = ''
        experimental-features = nix-command flakes
        substituters =
        flake-registry = /root/tare/nix/pkgs/setup/registry.json
        build-users-group =
      '';
    };
  };
  boot = pkgs.program "arm-builder" { PATH = pkgs.path [ (pkgs.set "namespaces") (pkgs.set "mkfs") pkgs.shell ]; DEBIAN = debian; } ./arm-builder.sh;
in
{
  machine = pkgs.run "arm-builder"
    ((import ../../nix/os/debian { inherit pkgs; }).make {
      name = "arm-builder";
      kind = "guest";
      units = units.guestAgent "${boot}/bin/arm-builder";
    }) "mkdir $out; cd $out; ln -s $kernel kernel; ln -s $initrd initrd; ln -s $image system.img";

  needed = [ onArm.commands.bench-rpi4 (onArm.hosts.rpi4.manifest { inherit (onArm.studies.quick) benchmarks platforms; }) ];
}

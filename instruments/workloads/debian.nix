# The Debian root of a workload that has no image, as a layer or as the program that installs one.
{ pkgs, chroot, unpacking }:
snapshot: pins:
let
  inherit (builtins) attrValues filter;
  packages = import ./packages.nix;
  debs = map (pkgs.lock.pinned snapshot);
  essential = filter (pin: pin ? essential) (attrValues pins);

  # The lock's own packages need no maintainer script.
  tree = pkgs.root "workload" { packages = packages.unpacked; links."usr/bin/awk" = "usr/bin/mawk"; };

  installer = pkgs.program "install"
    {
      PATH = pkgs.path [ unpacking (pkgs.set "namespaces") pkgs.shell ];
      CHROOT = chroot;
      ONE_USER = "${pkgs.compile "one-user" { sources = [ ./one-user.c ]; }}/bin/one-user";
      FIRST = toString (debs (map (name: pins.${name}) [ "base-passwd" "base-files" "dpkg" "libc6" "perl-base" "mawk" "debconf" ]));
      ESSENTIAL = toString (debs essential);
      OTHERS = toString (debs (filter (pin: !pin ? essential) (attrValues pins)));
    } ./install.sh;
in
if pins == { } then {
  layers = [ (pkgs.rootfs "debian" tree tree) ];
  installer = null;
  inherit (tree) versions;
  # No maintainer script has chosen a BLAS.
  environment.LD_LIBRARY_PATH = "/usr/lib/${pkgs.triplet}/blas:/usr/lib/${pkgs.triplet}/lapack";
} else {
  layers = [ ];
  installer = "${installer}/bin/install";
  versions = { };
  environment = { };
}

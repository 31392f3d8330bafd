# The Debian root of a workload that has no image, as a layer or as the program that installs one.
{ pkgs, chroot, unpacking }:
snapshot: pins:
let
  inherit (builtins) attrValues filter;
  packages = import ./packages.nix;
  debs = map (pkgs.lock.pinned snapshot);
  essential = filter (pin: pin ? essential) (attrValues pins);

  # The lock's own packages need no maintainer script. Nor did any run for the pins of the first release.
  tree = pkgs.root "workload" ({ packages = packages.unpacked; links."usr/bin/awk" = "usr/bin/mawk"; }
    // (if pins == { } then { } else { debs = debs (attrValues pins); }));

  installer = pkgs.program "install"
    {
      PATH = pkgs.path [ unpacking (pkgs.set "namespaces") pkgs.shell ];
      CHROOT = chroot;
      ONE_USER = "${pkgs.compile "one-user" { sources = [ ./one-user.c ]; }}/bin/one-user";
      FIRST = toString (debs (map (name: pins.${name}) [ "base-passwd" "base-files" "dpkg" "libc6" "perl-base" "mawk" "debconf" ]));
      ESSENTIAL = toString (debs essential);
      OTHERS = toString (debs (filter (pin: !pin ? essential) (attrValues pins)));
    } ./install.sh;

  PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
in
if essential == [ ] then {
  layers = [ (pkgs.rootfs "debian" tree tree) ];
  installer = null;
  versions = if pins == { } then tree.versions else { };
  # No maintainer script has chosen a BLAS.
  environment = { inherit PATH; LD_LIBRARY_PATH = "/usr/lib/${pkgs.triplet}/blas:/usr/lib/${pkgs.triplet}/lapack"; };
} else {
  layers = [ ];
  installer = "${installer}/bin/install";
  versions = { };
  environment = { inherit PATH; };
}

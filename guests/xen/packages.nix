# Xen, for x86: the hypervisor, and the tools of dom0.
{ pkgs }:
let
  inherit (import ../../nix/lib/prelude.nix) genAttrs;
  version = "4.17";
  hypervisor = pkgs.root "xen" { packages = [ "xen-hypervisor-${version}-amd64" ]; };
in
{
  inherit hypervisor;
  efi = "${hypervisor}/boot/xen-${version}-amd64.efi";

  tools = pkgs.tools "xen" {
    packages = [ "xen-utils-${version}" "xenstore-utils" "mount" "util-linux" ];
    # For pygrub and Debian's own hotplug scripts.
    without = [ "python3" "xen-utils-common" ];
    programs = genAttrs [ "xl" "xenstored" "xenconsoled" "xen-init-dom0" ] (name: "usr/lib/xen-${version}/bin/${name}")
      // genAttrs [ "xenstore-read" "xenstore-write" "xenstore-rm" "flock" ] (name: "usr/bin/${name}")
      // { losetup = "usr/sbin/losetup"; };
  };
}

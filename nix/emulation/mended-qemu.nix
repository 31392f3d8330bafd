# bin/qemu: Debian's QEMU, mended so that its emulated machine can run guests of its own.
{ pkgs }:
let
  inherit (pkgs) native;
  debians = native.set "qemu-${pkgs.arch}";

  # When KVM injects an interrupt, helper_vmrun in QEMU's target/i386/tcg/sysemu/svm_helper.c delivers it, and also
  # leaves it pending with `cs->exception_index = vector`. If a timer falls due before the guest's next exit, the guest
  # gets it again with interrupts off, and may deadlock. QEMU 10 has the same line, so that one store is taken out here.
  # By the builder's architecture: the store between its two neighbours, and the same with no-ops in its place.
  mend = {
    amd64 = { old = "4489ab80330000 89b354efffff c78384330000"; new = "4489ab80330000 909090909090 c78384330000"; };
    arm64 = { old = "011f0012 c15e03b9 02008092"; new = "011f0012 1f2003d5 02008092"; };
  };
  mended = native.run "qemu-mended" ({ inherit debians; tools = [ native.bootstrap ]; } // mend.${native.arch}) ''
    mkdir -p $out/bin
    ln -s $debians/usr/lib $debians/usr/share $out
    python3 -B ${./replace_bytes.py} $debians/bin/qemu "$old" "$new" $out/bin/qemu
  '';
in
if pkgs.arch == "amd64" then mended else debians

let
  inherit (import ./figures.nix) column row table;
  xen = dom0: guest: column "CSP" "Xen 4.6 with a shared GPU; ${dom0} CPUs for dom0 and ${guest} for the guest" [ "xen:${dom0}-${guest}" ];
  # For those who cannot boot Xen.
  kvm = column "CSP" "Xen 4.6 with 4 CPUs and a shared GPU; KVM stands in" [ "kvm" ];
  full = [ (xen "4" "4") kvm ];
in
{
  citation = "An experience report on Aptiv's Connected Server Platform (CSP)";
  hardware.CSP = { host = "x86"; description = "Core i5-7600 with its GPU, 16 GB"; };
  figures = table "Section 4, Figure 2" ([ (xen "2" "2") (xen "2" "4") ] ++ full) [ (row "mog2" [ "fps" ] [ 64 76 76 76 ]) ]
    ++ table "Section 4, Figure 3" full [ (row "glmark2-offscreen" [ "fps" ] [ 43 43 ]) ]
    ++ table "Section 4" full [ (row "glmark2" [ "fps" ] [ 38 38 ]) ];
  other = [
    { source = "Section 4"; what = "opencv_mog2 on the CPU"; unit = "frames/s"; values = { "Bare metal" = 88; Xen = 66; }; }
  ];
}

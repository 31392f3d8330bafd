let
  inherit (import ./claims.nix) claim differing faster loses within;
  gpu = differing "they attribute it to rendering on a GPU that the domains share, and Tare's Xen guests have none";
  inherit (import ./figures.nix) column row table;
  xen = dom0: guest: column "CSP" "Xen 4.6 with a shared GPU; ${dom0} CPUs for dom0 and ${guest} for the guest" [ "xen:${dom0}-${guest}" ];
  # For those who cannot boot Xen.
  kvm = column "CSP" "Xen 4.6 with 4 CPUs and a shared GPU; KVM stands in" [ "kvm" ];
  full = [ (xen "4" "4") kvm ];
in
{
  citation = "An experience report on Aptiv's Connected Server Platform (CSP)";
  hardware.CSP = { host = "x86"; description = "Core i5-7600 with its GPU, 16 GB"; };
  figures = table "Section 4, Figure 2" ([ (xen "2" "2") (xen "2" "4") ] ++ full) [ (row "mog2-display" [ "fps" ] [ 64 76 76 76 ]) ]
    ++ table "Section 4, Figure 3" full [ (row "glmark2-offscreen" [ "fps" ] [ 43 43 ]) ]
    ++ table "Section 4" full [ (row "glmark2" [ "fps" ] [ 38 38 ]) ];
  claims = [
    (claim "Section 4, Figure 2" "Xen with 2 CPUs loses 36% of the camera's frames" [ "mog2-display" "fps" ] (gpu (loses "xen:2-2" "native" 36 36)))
    (claim "Section 4, Figure 2" "Xen with 4 CPUs loses 24% of them" [ "mog2-display" "fps" ] (gpu (loses "xen:4-4" "native" 24 24)))
    (claim "Section 4, Figure 2" "A guest with 4 CPUs is faster than one with 2" [ "mog2-display" "fps" ] (faster "xen:2-4" "xen:2-2" "119%"))
    (claim "Section 4, Figure 2" "dom0's CPUs do not change the guest's frames" [ "mog2-display" "fps" ] (gpu (within 5 "xen:4-4" "xen:2-4" "100%")))
    (claim "Section 4, Figure 3" "Xen loses 57% in glmark2, off the screen" [ "glmark2-offscreen" "fps" ] (gpu (loses "xen:4-4" "native" 57 57)))
    (claim "Section 4" "Xen loses 62% in glmark2, on the screen" [ "glmark2" "fps" ] (gpu (loses "xen:4-4" "native" 62 62)))
  ];
  other = [
    { source = "Section 4"; what = "opencv_mog2 on the CPU"; unit = "frames/s"; values = { "Bare metal" = 88; Xen = 66; }; }
  ];
}

let
  inherit (import ./figures.nix) column row table;
  xen = cpus: column "CSP" "Xen 4.6 with ${toString cpus} CPUs and a shared GPU; KVM stands in" [ "kvm" ];
in
{
  citation = "An experience report on Aptiv's Connected Server Platform (CSP)";
  hardware.CSP = { host = "x86"; description = "Core i5-7600 with its GPU, 16 GB"; };
  figures = table "Section 4, Figure 2" [ (xen 2) (xen 4) ] [ (row "mog2" [ "fps" ] [ 64 76 ]) ]
    ++ table "Section 4, Figure 3" [ (xen 4) ] [ (row "glmark2-offscreen" [ "fps" ] [ 43 ]) ]
    ++ table "Section 4" [ (xen 4) ] [ (row "glmark2" [ "fps" ] [ 38 ]) ];
  other = [
    { source = "Section 4"; what = "opencv_mog2 on the CPU"; unit = "frames/s"; values = { "Bare metal" = 88; Xen = 66; }; }
  ];
}

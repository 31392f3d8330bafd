{
  description = "The CSP report: camera vision and OpenGL in a guest, with KVM standing in for Xen";
  paper = import ./published/csp.nix;
  benchmarks = [ "mog2" "glmark2" "glmark2-offscreen" ];
  platforms = [ "native" "native:control" "kvm" ];
  scale = "quick";
  rounds = 5;
}

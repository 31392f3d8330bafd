{
  description = "The CSP report: camera vision and OpenGL in Xen guests of 2 and 4 CPUs, and in KVM";
  paper = import ./published/csp.nix;
  benchmarks = [ "mog2" "mog2-display" "glmark2" "glmark2-offscreen" ];
  # The report's three set-ups, as dom0's CPUs and the guest's.
  platforms = [ "native" "native:control" "kvm" "xen:2-2" "xen:2-4" "xen:4-4" ];
  scale = "quick";
  rounds = 5;
  budget = 1200;
}

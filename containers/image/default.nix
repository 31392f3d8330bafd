# Container images: a folder of programs as /bin, with its closure, and nothing else.
{ pkgs }: rec {
  tree = programs: pkgs.run "tree" { inherit programs; } ./tree.sh;

  make = name: programs: rec {
    tag = "localhost/tare-${name}:latest";
    rootfs = pkgs.rootfs "nspawn-${name}" (tree programs);
    oci = pkgs.oci "oci-${name}" {
      inherit tag;
      layer = rootfs;
      config = {
        Env = [ "PATH=/bin" ];
        Cmd = [ "run-benchmarks" ];
      };
    };
  };
}

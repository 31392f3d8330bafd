# Container images: a folder of programs as /bin, with its closure, and nothing else.
{ pkgs }: rec {
  tree = treeWith [ ];

  # `folders` are copied into /srv, where only a container finds them.
  treeWith = folders: programs: pkgs.run "tree" { inherit folders programs; } ./tree.sh;

  make = name: programs: around (tree programs) name programs;

  # With another root, the programs are only in the store.
  around = root: name: programs: rec {
    tree = root;
    tag = "localhost/tare-${name}:latest";
    rootfs = pkgs.rootfs "nspawn-${name}" root programs;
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

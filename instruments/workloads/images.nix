# Tare's own layers of a workload's images, and how each engine gets an image.
# The user's layers never enter the store. tare_runner/sandbox/images.py puts them between these.
{ pkgs, isolation, unpacking }:
let
  inherit (builtins) any concatLists match;
  inherit (import ../../nix/lib/prelude.nix) optionals;
  images = "${pkgs.program "images" { PATH = pkgs.path [ unpacking pkgs.shell ]; } ./images.sh}/bin/images";

  names = name: commands: any (word: match ".*[$][{]?${name}([^a-z_].*)?" word != null) (concatLists commands);
  make = verb: name: file: [ [ images verb name file ] ];

  # What engines expect to find, and an image may lack.
  defaults = pkgs.run "defaults" { } ''
    mkdir $out && cd $out && mkdir etc run tmp usr var
    echo root:x:0:0:root:/:/bin/sh >etc/passwd && echo root:x:0: >etc/group && echo ID=tare >etc/os-release
  '';
  # Links in these places could lead an engine's mounts elsewhere.
  mountPoints = pkgs.run "mount-points" { } ''
    mkdir $out && cd $out && mkdir -p .tare dev etc nix/store proc scratch sys
    echo 127.0.0.1 localhost >etc/hosts && : >etc/resolv.conf && : >etc/hostname
  '';
in
{
  program = images;

  bottomLayer = pkgs.rootfs "defaults" defaults defaults;
  topLayer = pkgs.rootfs "payload" mountPoints;

  paths = {
    oci = "$state/$image.tar";
    rootfs = "$state/$image-rootfs.tar";
    tag = "localhost/tare-$image:latest";
    tree = "$state/main.tar";
  };

  # The engine, with the steps that make what its `load` names. `peer` is the image that a cluster's peer runs in.
  adapt = peer: engine:
    let
      files = optionals (names "oci" (engine.load ++ [ engine.run ])) [ [ "archive" "$oci" ] ]
        ++ optionals (names "rootfs" (engine.load ++ [ engine.run ])) [ [ "rootfs" "$rootfs" ] ];
      isKept = names "(oci|rootfs)" [ engine.run ];
    in
    engine // {
      load =
        if engine.load == isolation.unpacked.load then make "unpack" "$image" "$state"
        else if engine.kind == "cluster" then engine.load ++ make "rootfs" "main" "$tree" ++ optionals (peer != "main" && engine.cluster != null) (make "rootfs" peer "$peer_tree")
        else map (file: [ images (builtins.head file) "$image" ] ++ builtins.tail file) files ++ engine.load
        ++ optionals (!isKept) (map (file: [ "rm" ] ++ builtins.tail file) files);
    };
}

{ pkgs, isolation, ... }:
let
  tools = pkgs.tools "bubblewrap" { packages = [ "bubblewrap" ]; programs.bwrap = "usr/bin/bwrap"; };
in
{
  # bubblewrap has no defaults: it does what its options say.
  bubblewrap = {
    description = "bubblewrap, in a plain directory, with every namespace but the network's, and no capabilities or filter";
    kind = "container";
    requires = [ ];
    inherit tools;
    state = "bubblewrap";
    seconds = 0.1;
    enter = [ ];
    inherit (isolation.unpacked) load keepsWrites;
    run = [ "${tools}/bin/bwrap" "--unshare-all" "--share-net" "--die-with-parent" "--cap-drop" "ALL" ]
      ++ [ "--bind" "$state/root" "/" "--dev" "/dev" "--proc" "/proc" "--ro-bind" "/sys" "/sys" "--" ];
    remedy = "It needs user namespaces.";
  };
}

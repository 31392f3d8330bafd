# bin/browser STATE PAGES ARGUMENT...: the locked Chromium in a root of its own, with no network, seeing PAGES at /scratch.
let
  pkgs = import ../../nix/pkgs { system = builtins.currentSystem; };
  isolation = import ../../nix/sandbox { inherit pkgs; };
in
pkgs.program "browser"
{
  PATH = pkgs.path [ (pkgs.set "namespaces") pkgs.shell ];
  ROOM = isolation.lab.room;
  TREE = pkgs.root "browser" (pkgs.sets.browser // { files = isolation.accounts; });
} ./browser.sh

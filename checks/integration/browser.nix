# bin/browser STATE PAGES ARGUMENT...: the locked Chromium in a root of its own, with no network, seeing PAGES at /scratch.
# bin/driver STATE PAGES ARGUMENT...: its WebDriver in the same root, on this machine's network, to reach `tare serve`.
let
  pkgs = import ../../nix/pkgs { system = builtins.currentSystem; };
  isolation = import ../../nix/sandbox { inherit pkgs; };
  program = name: pkgs.program name
    {
      PATH = pkgs.path [ (pkgs.set "namespaces") pkgs.shell ];
      PROGRAM = name;
      ROOM = isolation.lab.room;
      TREE = pkgs.root "browser" (pkgs.sets.browser // { files = isolation.accounts; });
    } ./browser.sh;
in
pkgs.join "browser" (map program [ "browser" "driver" ])

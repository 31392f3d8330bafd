# A virtual X display.
{ pkgs }:
{
  # What the argument of `pkgs.tools` needs for the server.
  packages = [ "xvfb" ];
  programs = { Xvfb = "usr/bin/Xvfb"; xkbcomp = "usr/bin/xkbcomp"; };
  keep = [ "usr/share/X11/xkb" ];

  # From such tools: bin/with-display, which runs a command with a display of its own.
  from = tools:
    let
      # It runs /usr/bin/xkbcomp. With that folder's name blanked, it looks on PATH.
      server = pkgs.run "xvfb" { tools = [ pkgs.native.bootstrap ]; original = "${tools}/bin/Xvfb"; } "mkdir -p $out/bin; python3 -B ${./blank_folder.py} $original $out/bin/Xvfb";
    in
    pkgs.program "with-display" { PATH = pkgs.path [ server tools pkgs.shell ]; KEYBOARDS = "${tools}/usr/share/X11/xkb"; } ./with-display.sh;
}

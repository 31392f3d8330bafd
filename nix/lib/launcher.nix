# What `nix run` starts for a command: nix/pkgs/launch.sh, beside a link to the command's derivation.
# Nix makes these links with no program and no download. So Tare fetches every pin, from a mirror and side by side,
# and it can hand in the first executable, which Debian's Nix cannot build since its sandbox has no shell.
package:
let
  scripts = builtins.path {
    name = "fetching";
    path = ../pkgs;
    filter = path: _: builtins.match ".*/pkgs/[^/]*[.](sh|txt)" path != null;
  };
  links = derivation {
    name = "start-${package.name}";
    system = "builtin";
    builder = "builtin:buildenv";
    manifest = builtins.unsafeDiscardOutputDependency package.drvPath;
    # One package that is active, with a priority and one output.
    derivations = [ "true" 5 1 scripts ];
  };
in
"${links}/launch.sh"

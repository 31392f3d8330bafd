# What `nix run` starts for a command. It needs only the first executable, so that Tare and not Nix fetches the rest:
# side by side, from TARE_MIRROR or apt's mirror.
pkgs: package:
derivation {
  inherit (pkgs) system;
  name = "start-${package.name}";
  builder = "${pkgs.seed}/bin/busybox";
  args = [ "sh" "-ec" "cp $textPath $out; chmod +x $out" ];
  passAsFile = [ "text" ];
  text = ''
    #!/bin/sh
    exec sh ${builtins.path { name = "fetching"; path = ../pkgs; filter = path: _: builtins.match ".*/pkgs/[^/]*[.]sh" path != null; }}/launch.sh \
      ${builtins.unsafeDiscardOutputDependency package.drvPath} ${package.name} "$@"
  '';
}

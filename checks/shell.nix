{ pkgs, ... }: {
  default = derivation {
    inherit (pkgs) system;
    name = "tare-dev";
    # `nix develop` accepts no other builder.
    builder = "${pkgs.set "bash"}/bin/bash";
    args = [ "-c" ": >$out" ];
    outputs = [ "out" ];
    PATH = pkgs.path [ (pkgs.set "python-dev") (pkgs.set "shellcheck") ];
  };
}

# What only Debian 13 has. Its files leave the mirrors, so no run needs these, and tests that do can be skipped.
_: {
  seed.packages = [ "busybox-static" ];

  nix = {
    packages = [ "nix-bin" ];
    programs = builtins.listToAttrs (map (name: { inherit name; value = "usr/bin/nix"; }) [ "nix" "nix-store" "nix-instantiate" ]);
  };
}

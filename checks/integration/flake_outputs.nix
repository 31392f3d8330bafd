# The names that a flake offers on one system, by the output that holds them. Nothing is built or fetched.
flake: system:
let
  inherit (builtins) attrNames filter listToAttrs;
  packages = flake.packages.${system};
  legacyPackages = flake.legacyPackages.${system};
  images = filter (name: packages.${name} ? for) (attrNames packages);
  namesUnder = label: names: select: listToAttrs (map (name: { name = label name; value = attrNames (select name); }) names);
in
namesUnder (name: name) [ "lib" "nixosModules" "templates" "formatter" ] (name: flake.${name})
// namesUnder (name: name) [ "apps" "packages" "checks" "devShells" "legacyPackages" ] (name: flake.${name}.${system})
// namesUnder (name: "legacyPackages.${name}") (attrNames legacyPackages) (name: legacyPackages.${name})
  // namesUnder (name: "packages.${name}.for") images (name: packages.${name}.for)

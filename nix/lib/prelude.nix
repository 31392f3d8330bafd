# The few helpers that nixpkgs' lib would give, which the core cannot depend on.
let
  inherit (builtins) attrNames concatStringsSep elem filter foldl' listToAttrs map;
in
rec {
  unique = foldl'
    (seen: item:
      if elem item seen
      then seen
      else seen ++ [ item ]) [ ];

  optionals = condition: items:
    if condition
    then items
    else [ ];

  genAttrs = names: f:
    listToAttrs (map
      (name: {
        inherit name;
        value = f name;
      })
      names);

  mapAttrsToList = f: set: map (name: f name set.${name}) (attrNames set);

  filterAttrs = keep: set: genAttrs (filter (name: keep name set.${name}) (attrNames set)) (name: set.${name});

  pick = names: filterAttrs (name: _: elem name names);

  # A platform's engines, outermost first.
  layers = platform: filter (name: builtins.isString name && !elem name [ "native" "native:control" ]) (builtins.split "[+]" (builtins.head (builtins.split "@" platform)));

  mergeAll = foldl' (all: one: all // one) { };

  lines = items: concatStringsSep "" (map (item: "${item}\n") items);

  quote = word: "'${builtins.replaceStrings ["'"] ["'\\''"] "${word}"}'";

  commandLine = words: concatStringsSep " " (map quote words);
}

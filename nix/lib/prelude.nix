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

  splitOn = pattern: text: filter builtins.isString (builtins.split pattern text);

  # The engines that a platform needs built, outermost first. Its parameters and its split are the runner's business.
  enginesOf = platform:
    let
      withoutSettings = layer: concatStringsSep "" (splitOn ":[^:=]*=[^:]*" layer);
    in
    filter (name: !elem name [ "native" "native:control" ]) (map withoutSettings (splitOn "[+]" (builtins.head (splitOn "@" platform))));

  mergeAll = foldl' (all: one: all // one) { };

  lines = items: concatStringsSep "" (map (item: "${item}\n") items);

  quote = word: "'${builtins.replaceStrings ["'"] ["'\\''"] "${word}"}'";

  commandLine = words: concatStringsSep " " (map quote words);
}

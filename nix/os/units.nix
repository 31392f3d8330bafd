# Writes units, given by section, as systemd's text.
let
  inherit (import ../lib/prelude.nix) lines mapAttrsToList;
  text = value: if builtins.isBool value then builtins.toJSON value else toString value;
  section = name: entries: lines ([ "[${name}]" ] ++ mapAttrsToList (key: value: "${key}=${text value}") entries);
in
builtins.mapAttrs (_: unit: lines (mapAttrsToList section unit))

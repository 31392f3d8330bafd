# Reads a lock: which packages a set needs, and the pinned file of each.
{ era
, arch
  # The folders of a user's flake. Their `locks` hold the packages that Tare's own lock lacks.
, roots ? [ ]
  # It makes a pin's derivation from its `name`, `sha256`, `url` in the snapshot archive and `file` in any mirror.
, fetch ? null
,
}:
let
  inherit (builtins) elem filter foldl' fromJSON mapAttrs pathExists readFile;
  read = folder: name: fromJSON (readFile (folder + "/locks/${era}/${name}.json"));
  release = read ./. "release";
  packages = read ./. arch;

  addedBy = root: let inherit (read root "release") snapshot; in mapAttrs (_: pin: pin // { inherit snapshot; }) (read root arch);
  added = foldl' (all: root: all // addedBy root) { } (filter (root: pathExists (root + "/locks/${era}/${arch}.json")) roots);

  remedy = if roots == [ ] then "Run `./tare lock`." else "Run `nix run .#lock -- lock` in your flake, and `git add locks`.";
  entry = name: packages.${name} or added.${name} or (throw "The package '${name}' is not in the ${era} lock for ${arch}. ${remedy}");

  # Dependencies that serve only maintainer scripts, which never run.
  installers = [ "adduser" "debconf" "dpkg" "init-system-helpers" "perl" "perl-base" "sensible-utils" "ucf" ];
in
rec {
  inherit release;

  version = name: (entry name).version;

  pin = name: pinned ((entry name).snapshot or release.snapshot) (entry name);

  pinned = snapshot: { file, sha256, ... }:
    (if fetch == null then pin: import <nix/fetchurl.nix> (removeAttrs pin [ "file" ]) else fetch) {
      inherit file sha256;
      name = builtins.replaceStrings [ "~" ] [ "-" ] (baseNameOf file);
      url = "https://snapshot.debian.org/archive/debian/${snapshot}/${file}";
    };

  # `without` cuts the named packages, and whatever only they need.
  closure = wanted: without:
    let
      keyed = map (key: { inherit key; });
      followed = name: !elem name (without ++ installers);
    in
    builtins.sort builtins.lessThan (map (item: item.key) (builtins.genericClosure {
      startSet = keyed wanted;
      operator = item: keyed (filter followed (entry item.key).depends);
    }));
}

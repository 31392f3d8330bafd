# Reads a lock: which packages a set needs, and the pinned file of each.
{ era
, arch
,
}:
let
  inherit (builtins) elem filter fromJSON readFile;
  folder = ./locks + "/${era}";
  release = fromJSON (readFile (folder + "/release.json"));
  packages = fromJSON (readFile (folder + "/${arch}.json"));
  entry = name: packages.${name} or (throw "The package '${name}' is not in the ${era} lock for ${arch}. Run `./tare lock`.");

  # Dependencies that serve only maintainer scripts, which never run.
  installers = [ "adduser" "debconf" "dpkg" "init-system-helpers" "perl" "perl-base" "sensible-utils" "ucf" ];
in
rec {
  inherit release;

  version = name: (entry name).version;

  pin = name: pinned release.snapshot (entry name);

  pinned = snapshot: { file, sha256, ... }:
    import <nix/fetchurl.nix> {
      inherit sha256;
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

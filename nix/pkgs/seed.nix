# The first executable: Debian 12's static busybox, obtained with nothing but the sandbox's shell.
#
# Nix can unpack only an archive with one top-level entry. Debian 13's busybox is one, so it unpacks Debian 12's.
# The result is fixed by its hash, so fetch.sh can add it directly once the Debian 13 file has left the mirrors.
{ system
, arch
,
}:
let
  busybox = era: (import ./lock.nix { inherit era arch; }).pin "busybox-static";

  archive = derivation {
    inherit system;
    name = "seed-data.tar.xz";
    builder = "/bin/sh";
    args = [ ./build/cut-deb.sh (busybox "debian-13") ];
  };

  unpacker = derivation {
    name = "seed-unpacker";
    system = "builtin";
    builder = "builtin:unpack-channel";
    channelName = "usr";
    src = archive;
  };

  unpack = attributes:
    derivation ({
      inherit system;
      builder = "${unpacker}/usr/bin/busybox";
      args = [ "sh" "-ec" "dpkg-deb -x $deb deb; mkdir $out; cp -r deb/bin $out" ];
      deb = busybox "debian-12";
      outputHashMode = "recursive";
      outputHashAlgo = "sha256";
      outputHash = (builtins.fromJSON (builtins.readFile ./locks/seed.json)).${arch};
    }
    // attributes);
in
unpack { name = "tare-seed"; }
  // {
  # The same under another name, which only the route above can supply.
  unaided = unpack { name = "tare-seed-unaided"; };
}

# A folder of programs from conda-forge, pinned by its hash. Nix cannot make it: conda.sh puts it into the store.
pkgs: name: { packages, programs, sha256 }:
let
  versionOf = package: let parts = builtins.split "=" package; in { name = builtins.head parts; value = builtins.elemAt parts 2; };
  folder = pkgs.run "${name}-from-conda-forge"
    {
      inherit packages programs;
      outputHash = sha256;
      outputHashAlgo = "sha256";
      outputHashMode = "recursive";
    } "echo 'tare: micromamba fetches ${name}, and Nix cannot. Build this with ./tare nix.' >&2; exit 1";
in
folder // {
  packages = [ ];
  versions = builtins.listToAttrs (map versionOf packages);
  # What an engine that holds these programs requires.
  requirement = { need = "download"; name = "micromamba"; gives = builtins.unsafeDiscardStringContext folder.outPath; };
}

# GCC 12 as a `pkgs.tools` definition: for running on `arch`, and making code for `target`.
{ arch, target ? arch, cxx ? false }:
let
  inherit (import ../lib/prelude.nix) genAttrs optionals;
  inherit ((import ./architectures.nix).${target}) triplet;
  dashed = builtins.replaceStrings [ "_" ] [ "-" ] triplet;
  suffix = if arch == target then "" else "-${dashed}";
  own = "usr/lib/${if arch == target then "gcc" else "gcc-cross"}/${triplet}/12";
in
{
  packages = [ "gcc-12${suffix}" "binutils-${dashed}" ] ++ optionals cxx [ "g++-12${suffix}" ];
  # Headers and libraries come from a sysroot, which stays unrelocated.
  without = [ "libgcc-12-dev" "libstdc++-12-dev" "libgcc-12-dev-${target}-cross" "libstdc++-12-dev-${target}-cross" ];
  drop = [ ".*/lto1$" ".*lto-dump" ".*ld[.]gold$" ".*-dwp$" ];
  programs = genAttrs [ "as" "ar" "nm" "objcopy" "objdump" "readelf" "strip" ] (name: "usr/bin/${triplet}-${name}") // {
    gcc = "usr/bin/${triplet}-gcc-12";
  } // genAttrs [ "ld" "${triplet}-ld" ] (_: "usr/bin/${triplet}-ld.bfd");
  keep = [ "${own}/cc1*" "${own}/collect2" ];
}

# GCC as a `pkgs.tools` definition: for running on `arch`, and making code for `target`.
{ arch, target ? arch, cxx ? false, gcc ? "12" }:
let
  inherit (import ../lib/prelude.nix) genAttrs optionals;
  inherit ((import ./architectures.nix).${target}) triplet;
  dashed = builtins.replaceStrings [ "_" ] [ "-" ] triplet;
  suffix = if arch == target then "" else "-${dashed}";
  own = "usr/${if gcc == "12" then "lib" else "libexec"}/${if arch == target then "gcc" else "gcc-cross"}/${triplet}/${gcc}";
in
{
  packages = [ "gcc-${gcc}${suffix}" "binutils-${dashed}" ] ++ optionals cxx [ "g++-${gcc}${suffix}" ];
  # Headers and libraries come from a sysroot, which stays unrelocated.
  without = [ "libgcc-${gcc}-dev" "libstdc++-${gcc}-dev" "libgcc-${gcc}-dev-${target}-cross" "libstdc++-${gcc}-dev-${target}-cross" ];
  drop = [ ".*/lto1$" ".*lto-dump" ".*ld[.]gold$" ".*-dwp$" ];
  programs = genAttrs [ "as" "ar" "nm" "objcopy" "objdump" "readelf" "strip" ] (name: "usr/bin/${triplet}-${name}") // {
    gcc = "usr/bin/${triplet}-gcc-${gcc}";
  } // genAttrs [ "ld" "${triplet}-ld" ] (_: "usr/bin/${triplet}-ld.bfd");
  keep = [ "${own}/cc1*" "${own}/collect2" ];
}

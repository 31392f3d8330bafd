# Compiles Tare's own programs once, with the pinned GCC, for the target's architecture.
pkgs:
let
  inherit (import ../lib/prelude.nix) genAttrs optionals;
  inherit (pkgs) gcc triplet;
in
rec {
  # The C library's headers and archives, with those of `packages`.
  sysroot = packages: pkgs.root "sysroot" {
    packages = [ "libc6-dev" "libgcc-${gcc}-dev" ] ++ packages;
    without = [ "libasan8" "libtsan2" "liblsan0" "libubsan1" "libhwasan0" "libnsl-dev" "rpcsvc-proto" "libc-dev-bin" "libgl1" ];
    drop = [ "usr/lib/[^/]*/gconv/" ".*san(_preinit)?[.][ao]$" ".*/libopencv_.*[.]a$" ];
  };

  # What makes a relocated GCC use such a root, and nothing else.
  flagsFor = root: [ "--sysroot=${root}" "-B${root}/usr/lib/gcc/${triplet}/${gcc}" "-B${root}/usr/lib/${triplet}" "-fno-use-linker-plugin" ];

  # What makes a program load its libraries from the result of `pkgs.tools`.
  loadingFrom = tools: [ "-Wl,--dynamic-linker=${tools}/lib/${(import ./architectures.nix).${pkgs.arch}.loader},-rpath=${tools}/lib,-z,nodefaultlib" ];

  # bin/NAME. It is static, unless `runtime` holds the libraries that it loads.
  compile = name: { sources, flags ? [ ], packages ? [ ], runtime ? null, cxx ? false }:
    let
      compiler = pkgs.builder.tools "gcc-for-${pkgs.arch}-on" (import ./compilers.nix { inherit (pkgs.native) arch; target = pkgs.arch; inherit cxx gcc; });
      root = sysroot (optionals cxx [ "libstdc++-${gcc}-dev" ] ++ packages);
      headers = optionals cxx [ "include/c++/${gcc}" "include/${triplet}/c++/${gcc}" ] ++ [ "lib/gcc/${triplet}/${gcc}/include" "include/${triplet}" "include" ];
      used = root.packages ++ runtime.packages or [ ];
    in
    pkgs.run name
      {
        inherit sources;
        tools = [ compiler ];
        # The flags are the same on every host: no -march, and no fused multiply-add.
        before = flagsFor root ++ [ "-O2" "-ffp-contract=off" "-nostdinc" "-s" "-I${builtins.path { name = "include"; path = ./include; }}" ]
        ++ map (folder: "-isystem${root}/usr/${folder}") headers;
        after = map (builtins.replaceStrings [ "$sysroot" ] [ "${root}" ]) flags ++ optionals cxx [ "-lstdc++" ] ++ [ "-lm" ]
        ++ (if runtime == null then [ "-static" ] else loadingFrom runtime ++ [ "-L${runtime}/lib" "-Wl,-rpath-link=${runtime}/lib" ]);
      } "mkdir -p $out/bin; gcc $before $sources $after -o $out/bin/$name"
    // {
      packages = used;
      versions = genAttrs (packages ++ [ "gcc-${gcc}" "libc6-dev" ]) pkgs.lock.version;
    };
}

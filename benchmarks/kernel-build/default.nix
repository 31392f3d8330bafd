{ pkgs, host, ... }:
let
  inherit (import ../../nix/lib/prelude.nix) genAttrs;
  gcc = import ../../nix/pkgs/compilers.nix { inherit (pkgs) arch; };
  coreutils = [ "basename" "cat" "cut" "date" "dirname" "expr" "head" "ls" "od" "printf" "readlink" "sha1sum" "sort" "stat" "tail" "touch" "tr" "uniq" "wc" ];

  tools = pkgs.tools "kernel-tools" {
    packages = gcc.packages ++ [ "make" "flex" "bison" "m4" "bc" "perl-base" "bash" "coreutils" "findutils" "grep" "sed" "mawk" "tar" "xz-utils" "libelf1" "libssl3" ];
    inherit (gcc) without drop;
    programs = gcc.programs // genAttrs (coreutils ++ [ "make" "flex" "bison" "m4" "bc" "perl" "bash" "find" "xargs" "grep" "sed" "tar" "xz" ]) (name: "usr/bin/${name}") // { awk = "usr/bin/mawk"; };
    keep = gcc.keep ++ [ "usr/share/bison" "usr/lib/*/perl-base" ];
    # For the programs that the build makes for itself.
    libraries = [ "libelf.so.1" "libcrypto.so.3" "libm.so.6" ];
  };
  sysroot = pkgs.sysroot [ "libelf-dev" "libssl-dev" ];
  source = pkgs.root "linux-source" { packages = [ "linux-source-6.1" ]; without = [ "binutils" "xz-utils" ]; drop = [ "usr/src/linux-patch" ]; };
  archive = "${source}/usr/src/linux-source-6.1.tar.xz";
  # Unpacking all 1.3 GB would take longer than the small scales' builds.
  pruned = pkgs.run "linux-pruned.tar" { tools = [ pkgs.native.bootstrap ]; } "python3 -B ${./prune.py} ${archive} ${{ amd64 = "x86"; }.${pkgs.arch} or pkgs.arch} $out";

  program = pkgs.program "kernel-build"
    {
      PATH = pkgs.path [ tools pkgs.shell ];
      WHOLE = archive;
      PRUNED = pruned;
      COMPILER = toString ([ "gcc" ] ++ pkgs.flagsFor sysroot);
      LINKING = toString (pkgs.loadingFrom tools);
      BISON_PKGDATADIR = "${tools}/usr/share/bison";
      M4 = "${tools}/bin/m4";
      PERL5LIB = "${tools}/usr/lib/${pkgs.triplet}/perl-base";
    } ./kernel-build.sh;

  whole = { target = "vmlinux"; metrics = [ "kernels" ]; jobs = import ../jobs.nix host; };
in
{
  kernel-build = {
    description = "Compiling Linux 6.1: tinyconfig at quick scale, and defconfig at paper scale";
    standIn = "kcbench 0.9.5";
    tools = pkgs.madeFrom [ sysroot tools source ] program;
    large = true;
    disk = true;
    prepare = [ [ "kernel-build" "prepare" "$config" ] ];
    command = [ "kernel-build" "time" "$jobs" "$target" ];
    memory = [ "$jobs" "$job_memory" ];
    metrics = {
      kernels = { unit = "kernels/h"; better = "higher"; };
      objects = { unit = "1/s"; better = "higher"; };
    };
    scales = {
      smoke = { seconds = 12; megabytes = 200; config = "tinyconfig"; job_memory = 60; jobs = 2; target = "lib/math/"; metrics = [ "objects" ]; };
      quick = whole // { seconds = 90; megabytes = 300; config = "tinyconfig"; job_memory = 80; };
      paper = whole // { seconds = 1500; megabytes = 4000; config = "defconfig"; job_memory = 200; };
    };
  };
}

# Compiles a program against Cyclone DDS, link.h and the message in sample.idl.
{ pkgs }:
let
  idlc = pkgs.native.tools "idlc" { packages = [ "cyclonedds-tools" ]; programs.idlc = "usr/bin/idlc"; };
  message = pkgs.run "dds-sample" { tools = [ idlc ]; } "mkdir $out; cd $out; cp ${./sample.idl} sample.idl; cp ${./link.h} link.h; idlc -x final sample.idl";
in
name: { source, library ? null }:
let
  more = part: if library == null then [ ] else [ library.${part} ];
  runtime = pkgs.tools "${name}-libraries" {
    packages = [ "libddsc0debian" ] ++ more "package";
    libraries = [ "libddsc.so.0debian" "libm.so.6" ] ++ more "file";
  };
  program = pkgs.compile name {
    inherit runtime;
    sources = [ source "${message}/sample.c" ];
    packages = [ "cyclonedds-dev" ] ++ more "headers";
    flags = [ "-I${message}" ] ++ map (file: "-l:${file}") ([ "libddsc.so.0debian" ] ++ more "file");
  };
in
pkgs.madeFrom [ idlc program ] program

# What the payload of `tare explain` holds beside the benchmarks, for the pass that counts.
{ pkgs }:
pkgs.compile "tare-count" {
  sources = [ ./count.c ];
  flags = [ "-DSTRACE=\"${pkgs.set "strace"}/bin/strace\"" ];
}

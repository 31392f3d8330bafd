# What the payload of `tare explain` holds beside the benchmarks, for the passes that look and count.
{ pkgs }:
pkgs.join "counting" [
  (pkgs.compile "tare-count" {
    sources = [ ./count.c ];
    flags = [ "-DSTRACE=\"${pkgs.set "strace"}/bin/strace\"" ];
  })
  (pkgs.compile "tare-look" { sources = [ ./look.c ]; })
  (pkgs.program "tare-surroundings" { } ./surroundings.sh)
]

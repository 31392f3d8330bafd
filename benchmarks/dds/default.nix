{ pkgs, applications, ... }:
let
  program = applications.dds "dds-echo" { source = ./echo.c; };
  sizes = [ 1 8 64 512 2048 8192 ];
  metrics = map (kib: if kib < 1024 then "rtt_${toString kib}kB" else "rtt_${toString (kib / 1024)}MB") sizes;
  part = name: arguments: { inherit name; ready = "ready"; command = [ "${program}/bin/dds-echo" ] ++ arguments; };

  # `beside` are further parts, which start before the echoing process and in its container.
  echo = description: { beside ? [ ], ... }@given:
    let
      far = map (one: one.name) beside ++ [ "pong" ];
      apart = [ far [ "ping" ] ];
    in
    applications.make
      ({
        programs = [ program ];
        parts = beside ++ [ (part "pong" [ ]) (part "ping" ([ "$count" ] ++ map toString sizes)) ];
        splits = { "1" = [ (far ++ [ "ping" ]) ]; "2" = apart; many = apart; };
        steps = [ [ "start" "run" ] [ "finish" "ping" ] ];
      } // removeAttrs given [ "beside" ]) // {
      inherit description;
      metrics = (import ../../nix/lib/prelude.nix).genAttrs metrics (_: { unit = "ms"; better = "lower"; });
      # Above 64 kB there are fewer than `count`, in proportion, and at least three.
      scales = {
        smoke = { seconds = 1; count = 5; inherit metrics; };
        quick = { seconds = 3; count = 1000; inherit metrics; };
        paper = { seconds = 60; count = 20000; inherit metrics; };
      };
    };

  # iceoryx's daemon owns the shared memory. Its clients find it by a socket in /tmp.
  iceoryx = pkgs.tools "iceoryx" { packages = [ "iceoryx" ]; programs.iox-roudi = "usr/bin/iox-roudi"; };
  pool = kib: "[[segment.mempool]]\nsize = ${toString ((kib + 1) * 1024)}\ncount = 8\n";
  pools = pkgs.file "roudi.toml" "[general]\nversion = 1\n[[segment]]\n${builtins.concatStringsSep "" (map pool sizes)}";
in
{
  dds = echo "Cyclone DDS round trips between two processes, from 1 kB to 8 MB" { name = "dds"; };

  dds-shared-memory = echo "The same through shared memory, with iceoryx" {
    name = "dds-shared-memory";
    programs = [ program iceoryx ];
    beside = [{ name = "roudi"; ready = "RouDi is ready"; command = [ "${iceoryx}/bin/iox-roudi" "--monitoring-mode=off" "--config-file=${pools}" ]; }];
    shares = [ "/dev/shm" "/tmp" ];
    environment.TARE_SHARED_MEMORY = "1";
  };
}

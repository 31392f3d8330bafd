{ pkgs, services, ... }:
let
  inherit (import ../../nix/lib/prelude.nix) genAttrs;
  tools = pkgs.tools "postgresql" {
    packages = [ "postgresql-15" "postgresql-client-15" ];
    without = [ "postgresql-common" "postgresql-client-common" "libllvm14" "locales" "locales-all" ];
    programs = genAttrs [ "postgres" "initdb" "pgbench" ] (name: "usr/lib/postgresql/15/bin/${name}");
    keep = [ "usr/share/postgresql/15/*" ] ++ map (name: "usr/lib/postgresql/15/lib/${name}.so") [ "plpgsql" "dict_snowball" ];
    drop = [ "usr/share/postgresql/15/man" ];
  };
  program = name: pkgs.program name { PATH = pkgs.path [ tools services.tools (pkgs.set "namespaces") pkgs.shell ]; };
in
{
  postgresql = services.make
    {
      server = [ "${program "serve-postgresql" ./serve.sh}/bin/serve-postgresql" ];
      port = 5432;
      requestPort = 5314;
      readyWithin = 300;
      load = [ "${program "run-pgbench" ./load.sh}/bin/run-pgbench" ];
      warmUp = [ "fill" ];
      arguments = [ "$time" "$rate" ];
    } // {
    inherit tools;
    description = "PostgreSQL commits pgbench's simple updates for 4 connections, at once or at a given rate";
    large = true;
    disk = true;
    metrics = { throughput = { label = "Transactions"; unit = "1/s"; better = "higher"; }; } // services.latencies "Latency";
    scales = {
      smoke = { seconds = 4; time = 1; rate = 0; megabytes = 200; };
      quick = { seconds = 5; time = 2; rate = 0; megabytes = 200; };
      paper = { seconds = 64; time = 60; rate = 0; megabytes = 1500; };
    };
  };
}

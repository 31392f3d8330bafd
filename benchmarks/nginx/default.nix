{ pkgs, services, ... }:
let
  tools = pkgs.tools "nginx" {
    packages = [ "nginx" "nghttp2-client" ];
    without = [ "nginx-common" "iproute2" ];
    programs = { nginx = "usr/sbin/nginx"; h2load = "usr/bin/h2load"; };
  };
  server = pkgs.program "serve-nginx" { NGINX = "${tools}/bin/nginx"; CONFIGURATION = ./nginx.conf; } ./serve.sh;
  load = pkgs.program "run-h2load" { PATH = pkgs.path [ tools services.tools services.pacedLoad pkgs.shell ]; } ./load.sh;
in
{
  nginx = services.make
    {
      server = [ "${server}/bin/serve-nginx" ];
      port = 8080;
      requestPort = 5313;
      load = [ "${load}/bin/run-h2load" ];
      warmUp = [ "1" "$rate" ];
      arguments = [ "$time" "$rate" ];
    } // {
    inherit tools;
    description = "One nginx process serves a file of 4 KiB to 10 connections of h2load over HTTP/1.1, or at a given rate, and logs each request";
    large = true;
    metrics = { throughput = { label = "Requests"; unit = "1/s"; better = "higher"; }; } // services.latencies "Latency";
    scales = {
      smoke = { seconds = 2; time = 1; rate = 0; };
      quick = { seconds = 3; time = 2; rate = 0; };
      paper = { seconds = 31; time = 30; rate = 0; };
    };
  };
}

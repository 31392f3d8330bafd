{ pkgs, services, ... }:
let
  tools = pkgs.tools "nginx" {
    packages = [ "nginx" "nghttp2-client" ];
    without = [ "nginx-common" "iproute2" ];
    programs = { nginx = "usr/sbin/nginx"; h2load = "usr/bin/h2load"; };
  };
  server = pkgs.program "serve-nginx" { NGINX = "${tools}/bin/nginx"; CONFIGURATION = ./nginx.conf; } ./serve.sh;
  load = pkgs.program "run-h2load" { PATH = pkgs.path [ tools services.tools pkgs.shell ]; } ./load.sh;
in
{
  nginx = services.make
    {
      server = [ "${server}/bin/serve-nginx" ];
      port = 8080;
      requestPort = 5313;
      load = [ "${load}/bin/run-h2load" ];
      warmUp = [ "1" ];
      arguments = [ "$time" ];
    } // {
    inherit tools;
    description = "One nginx process serves a file of 4 KiB to 10 connections of h2load over HTTP/1.1, and logs each request";
    large = true;
    metrics = { throughput = { label = "Requests"; unit = "1/s"; better = "higher"; }; } // services.latencies "Latency";
    scales = {
      smoke = { seconds = 2; time = 1; };
      quick = { seconds = 3; time = 2; };
      paper = { seconds = 31; time = 30; };
    };
  };
}

{ pkgs, host, applications, ... }:
let
  tools = pkgs.tools "old-tools" {
    packages = [ "dash" ];
    without = [ "dpkg" ];
    programs.old-sh = "bin/dash";
    keep = [ ];
    drop = [ ];
    libraries = [ ];
    rehome = { };
    bytecode = false;
  };
  metrics = {
    score = { unit = "1/s"; better = "higher"; };
    share = { unit = "ms"; better = "lower"; part = true; };
  };
  scales = {
    smoke = { seconds = 0.1; score = 7; megabytes = 1; metrics = [ "score" ]; };
    quick = { seconds = 1; score = 8; megabytes = 2; grow = "score"; };
    paper = { seconds = 2; score = host.jobs; megabytes = 3; };
  };
  benchmark = fields: { inherit tools metrics scales; description = "A test"; command = [ "old-sh" "-c" "echo $score" ]; } // fields;
in
{
  old-local = benchmark {
    prepare = [ [ "old-sh" "-c" "echo $score >prepared" ] ];
    command = [ "old-sh" "-c" "read score <prepared; echo $$score; : $uid $gid $twice_memory $beyond_caches" ];
    memory = [ 3 "$megabytes" ];
  };
  old-demanding = benchmark {
    tools = pkgs.madeFrom [ tools ] (pkgs.join "old-wrapper" [ tools ]);
    disk = true;
    large = true;
    needsRoot = true;
    standIn = "a licensed tool";
  };
  old-network = benchmark {
    peer = { command = [ "old-sh" "-c" "echo listening; sleep 600" ]; ready = "listening"; };
    command = [ "old-sh" "-c" "test -n $peer && echo $score" ];
  };
  old-outside = benchmark {
    outside = true;
    command = [ "old-sh" "-c" "$launch && echo $score" ];
  };
  old-application = benchmark (applications.make {
    name = "old-application";
    programs = [ tools ];
    parts = [{ name = "only"; ready = "ready"; command = [ "old-sh" "-c" "echo ready" ]; }];
    splits."1" = [ [ "only" ] ];
    steps = [ [ "start" "run" ] [ "finish" "only" ] ];
  });
}

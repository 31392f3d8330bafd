# Applications of several processes, as benchmarks. See docs/reference/benchmarks.md.
{ pkgs }:
let
  inherit (builtins) attrNames toJSON;
  python = pkgs.set "python-runner";
  group = pkgs.compile "tare-group" { sources = [ ./group.c ./usage.c ]; flags = [ "-I${../descendants}" ]; };
  code = withoutCaches ./supervisor;
  withoutCaches = path: builtins.path {
    inherit path;
    name = "supervisor";
    filter = path: _: baseNameOf path != "__pycache__";
  };
in
rec {
  dds = import ./dds { inherit pkgs; };

  # bin/NAME, which runs the supervisor's folder, or the file `main` of a `folder` whose modules are laid over it.
  supervisor = name: { folder ? null, main ? "", environment ? { } }: programs:
    let
      files = pkgs.closure (pkgs.join name (programs ++ [ group ]));
      entry = if folder == null then code else pkgs.run "${name}-supervisor" { } "mkdir $out && cp ${code}/*.py ${withoutCaches folder}/*.py $out" + "/${main}";
    in
    pkgs.madeFrom (programs ++ [ python group ]) (pkgs.program name environment [ "${python}/bin/python3" "-B" "-Es" "${entry}" "${group}/bin/tare-group" files ]);

  # The fields of a benchmark that runs `parts` through `steps`. `programs` hold what the parts' commands name.
  # With `together`, the parts of one container start at once, as those of several do.
  # `shares` are folders of the sandbox that every container gets.
  make = { name, programs, parts, splits, steps, readyWithin ? 60, devices ? [ ], shares ? [ ], environment ? { }, together ? false }:
    let
      spec = { inherit parts splits steps environment together; ready_within = readyWithin; };
    in
    {
      tools = supervisor name { } programs;
      command = [ name (toJSON spec) "$split" "$launcher" ];
      application = { inherit devices shares; splits = attrNames splits; };
      large = true;
    };
}

# Tare's own Python in the store. Each part is copied alone, so editing one does not rebuild what holds another.
{ pkgs }:
let
  part = name:
    pkgs.run "tare-${name}"
      {
        tools = [ pkgs.native.bootstrap ];
        source = builtins.path {
          inherit name;
          path = (if name == "analysis" then ../../analysis else ../../src) + "/tare_${name}";
          filter = path: _: baseNameOf path != "__pycache__";
        };
        compiler = ../pkgs/build/bytecode.py;
        PYTHONHASHSEED = "0";
      } "mkdir $out; cp -r $source $out/tare_${name}; chmod -R u+w $out; python3 -B $compiler $out";
in
{
  # A TARE_PARSERS for some benchmarks: a folder for each one's tool, with its parser alone.
  parsers = benchmarks:
    let
      only = folder: builtins.path {
        name = "parser";
        path = dirOf folder;
        filter = path: _: path == toString folder || dirOf path == toString folder && builtins.match "parse_.*[.]py" (baseNameOf path) != null;
      };
    in
    builtins.concatStringsSep ":" (map only ((import ./prelude.nix).unique (map (one: one.folder) (builtins.attrValues benchmarks))));

  # The command line of a module's `main`, with the model and the named parts on its path.
  # -I keeps the user's PYTHONPATH and site packages out.
  python = interpreter: parts: module: [
    "${interpreter}/bin/python3"
    "-IB"
    "-Xutf8"
    "-c"
    "import sys; sys.path[:0] = ${builtins.toJSON (map part ([ "model" ] ++ parts))}; from ${module} import main; sys.exit(main())"
  ];
}

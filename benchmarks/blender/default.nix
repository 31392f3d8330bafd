{ pkgs, ... }:
let
  tools = pkgs.tools "blender" {
    packages = [ "blender" ];
    without = [ "fonts-dejavu" "libgl1-mesa-dri" "libglx-mesa0" "python3" "python3-requests" "python3-numpy" "pocketsphinx-en-us" "proj-data" "gdal-data" "poppler-data" "xkb-data" ];
    programs.blender = "usr/bin/blender";
    keep = [ "usr/share/blender" "usr/lib/python3.11" ];
    drop = [ "usr/share/blender/(locale|datafiles/(fonts|studiolights)|scripts/(addons/(?!cycles)|templates|presets))" ".*/python3.11/(test|lib2to3)/" ];
  };
in
{
  blender = {
    description = "Rendering a generated room with Cycles, on all cores";
    tools = pkgs.madeFrom [ tools ] (pkgs.program "blender-scene"
      {
        BLENDER_SYSTEM_SCRIPTS = "${tools}/usr/share/blender/scripts";
        BLENDER_SYSTEM_DATAFILES = "${tools}/usr/share/blender/datafiles";
        BLENDER_SYSTEM_PYTHON = "${tools}/usr";
      } [ "${tools}/bin/blender" "--background" "--factory-startup" "-noaudio" "--python-exit-code" "1" "--python" "${./scene.py}" "--" ]);
    large = true;
    command = [ "blender-scene" "$width" "$samples" ];
    memory = [ 600 ];
    metrics.time = { unit = "s"; better = "lower"; };
    scales = {
      smoke = { seconds = 3; width = 64; samples = 2; };
      quick = { seconds = 5; width = 320; samples = 16; };
      paper = { seconds = 400; width = 1920; samples = 64; };
    };
  };
}

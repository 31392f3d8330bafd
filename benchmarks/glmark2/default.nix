{ pkgs, ... }:
let
  display = import ../../instruments/display { inherit pkgs; };
  tools = pkgs.tools "glmark2" {
    packages = [ "glmark2-x11" ] ++ display.packages ++ [ "libgl1-mesa-dri" ];
    programs = display.programs // { glmark2 = "usr/bin/glmark2"; };
    keep = [ "usr/share/glmark2" ] ++ display.keep ++ [ "usr/lib/*/dri/swrast_dri.so" ];
    libraries = [ "libGL.so.1" "libGLX_mesa.so.0" ];
  };

  program = pkgs.program "glmark2"
    {
      PATH = pkgs.path [ tools pkgs.shell ];
      WITH_DISPLAY = "${display.from tools}/bin/with-display";
      SHARE = "${tools}/usr/share";
      LIBGL_DRIVERS_PATH = "${tools}/usr/lib/${pkgs.triplet}/dri";
      # Or a platform that can see a GPU would be compared with one that cannot.
      LIBGL_ALWAYS_SOFTWARE = "1";
      MESA_SHADER_CACHE_DISABLE = "true";
    } ./glmark2.sh;

  test = description: options: {
    inherit description;
    tools = pkgs.madeFrom [ tools ] program;
    large = true;
    command = [ "glmark2" "$scenes" "$time" "--size=\${width}x\${height}" ] ++ options;
    memory = [ 400 ];
    metrics.fps = { unit = "frames/s"; better = "higher"; };
    # `time` is for each scene.
    scales = {
      smoke = { seconds = 2; scenes = "build"; time = 0.2; width = 160; height = 120; };
      quick = { seconds = 4; scenes = "build texture shading bump"; time = 0.5; width = 800; height = 600; };
      paper = { seconds = 340; scenes = "all"; time = 10.0; width = 800; height = 600; };
    };
  };
in
{
  glmark2 = test "OpenGL scenes in a window of a virtual display, rendered in software" [ ];
  glmark2-offscreen = test "OpenGL scenes off screen, rendered in software" [ "--off-screen" ];
}

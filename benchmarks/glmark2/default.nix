{ pkgs, ... }:
let
  display = import ../../instruments/display { inherit pkgs; };
  gpu = import ../../instruments/gpu { inherit pkgs; };
  tools = pkgs.tools "glmark2" {
    packages = [ "glmark2-x11" ] ++ display.packages ++ [ "libgl1-mesa-dri" "libegl1" "libegl-mesa0" ];
    programs = display.programs // { glmark2 = "usr/bin/glmark2"; };
    keep = [ "usr/share/glmark2" ] ++ display.keep ++ [ "usr/lib/*/dri/swrast_dri.so" ];
    libraries = [ "libGL.so.1" "libGLX_mesa.so.0" "libEGL.so.1" "libEGL_mesa.so.0" ] ++ gpu.libraries;
  };

  redirection = pkgs.compile "draw-on-gpu" {
    sources = [ ./draw-on-gpu.c ];
    packages = [ "libx11-dev" ];
    runtime = tools;
    flags = [ "-shared" "-fPIC" "-l:libGL.so.1" "-l:libEGL.so.1" "-l:libX11.so.6" ];
  };
  forGpu = pkgs.run "glmark2-gpu" { inherit redirection; mesa = "${tools}/usr/lib/${pkgs.triplet}/dri/swrast_dri.so"; } ./for-gpu.sh;

  program = pkgs.program "glmark2"
    {
      PATH = pkgs.path [ tools pkgs.shell ];
      WITH_DISPLAY = "${display.from tools}/bin/with-display";
      SHARE = "${tools}/usr/share";
      LIBGL_DRIVERS_PATH = "${tools}/usr/lib/${pkgs.triplet}/dri";
      FOR_GPU = forGpu;
      GPU_LIBRARY_PATH = gpu.libraryPath tools;
      MESA_SHADER_CACHE_DISABLE = "true";
    } ./glmark2.sh;

  test = description: options: {
    inherit description;
    tools = pkgs.madeFrom [ tools redirection ] program;
    large = true;
    gpu = "opengl";
    command = [ "glmark2" "$renderer" "$scenes" "$time" "--size=\${width}x\${height}" ] ++ options;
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
  glmark2 = test "OpenGL scenes in a window of a virtual display, drawn on the GPU with gpus=all and otherwise in software" [ ];
  glmark2-offscreen = test "The same scenes off screen" [ "--off-screen" ];
}

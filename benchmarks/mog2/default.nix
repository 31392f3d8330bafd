{ pkgs, ... }:
let
  compile = { packages ? [ ], libraries ? [ ], flags ? [ ] }: pkgs.compile "mog2" {
    runtime = pkgs.tools "opencv" {
      packages = [ "libopencv-video406" ];
      without = [ "libglx-mesa0" ];
      libraries = [ "libopencv_video.so.406" ] ++ libraries;
    };
    cxx = true;
    sources = [ ./mog2.cpp ];
    packages = [ "libopencv-video-dev" ] ++ packages;
    flags = [ "-I$sysroot/usr/include/opencv4" "-I$sysroot/usr/include/${pkgs.triplet}/opencv4" ]
      ++ map (name: "-l:libopencv_${name}.so.406") [ "video" "imgproc" "core" ] ++ map (file: "-l:${file}") libraries ++ flags;
  };

  display = import ../../instruments/display { inherit pkgs; };
  server = pkgs.tools "display" { inherit (display) packages programs keep; without = [ "libglx-mesa0" ]; };
  showing = compile { packages = [ "libx11-dev" ]; libraries = [ "libX11.so.6" ]; flags = [ "-DMONITOR=\"${./monitor.h}\"" ]; };

  test = description: tools: {
    inherit description tools;
    standIn = "Aptiv's opencv_mog2";
    large = true;
    command = [ tools.name "$frames" "$width" "$height" ];
    memory = [ "$width" "$height" 0.0001 ];
    metrics.fps = { unit = "frames/s"; better = "higher"; };
    # The size is that of the report's monochrome camera, an AR0144.
    scales = {
      smoke = { seconds = 0.3; frames = 30; width = 160; height = 100; };
      quick = { seconds = 2; frames = 100; width = 1280; height = 800; };
      paper = { seconds = 60; frames = 5000; width = 1280; height = 800; };
    };
  };
in
{
  mog2 = test "OpenCV's MOG2 background subtraction on generated video, on one core" (compile { });
  mog2-display = test "The same, with each frame shown on a virtual display"
    (pkgs.madeFrom [ server showing ] (pkgs.program "mog2-display" { } [ "${display.from server}/bin/with-display" "${showing}/bin/mog2" ]));
}

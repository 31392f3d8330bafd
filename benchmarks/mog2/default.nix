{ pkgs, ... }:
let
  opencv = libraries: pkgs.tools "opencv" {
    packages = [ "libopencv-video406" ];
    without = [ "libglx-mesa0" ];
    libraries = [ "libopencv_video.so.406" ] ++ libraries;
  };
  compile = { packages ? [ ], libraries ? [ ], flags ? [ ] }: pkgs.compile "mog2" {
    runtime = opencv libraries;
    cxx = true;
    sources = [ ./mog2.cpp ];
    packages = [ "libopencv-video-dev" ] ++ packages;
    flags = [ "-I$sysroot/usr/include/opencv4" "-I$sysroot/usr/include/${pkgs.triplet}/opencv4" ]
      ++ map (name: "-l:libopencv_${name}.so.406") [ "video" "imgproc" "core" ] ++ map (file: "-l:${file}") libraries ++ flags;
  };

  display = import ../../instruments/display { inherit pkgs; };
  server = pkgs.tools "display" { inherit (display) packages programs keep; without = [ "libglx-mesa0" ]; };
  withDisplay = "${display.from server}/bin/with-display";
  x11 = [ "libX11.so.6" ];
  showing = compile { packages = [ "libx11-dev" ]; libraries = x11; flags = [ "-DMONITOR=\"${./monitor.h}\"" ]; };

  arguments = [ "$frames" "$width" "$height" ];
  pausing = libraries: import ../../instruments/fast-clock { inherit pkgs; } (opencv libraries);
  # A slice is a whole run, and a turn is about one frame. The model is too large for the caches in any case.
  sliced = start: { seconds = 2; turns = 1; pause = 0.004; command = start ++ arguments; parameters.clock = 1; };

  test = description: tools: slices: {
    inherit description tools slices;
    standIn = "Aptiv's opencv_mog2";
    large = true;
    command = [ tools.name ] ++ arguments;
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
  mog2 = test "OpenCV's MOG2 background subtraction on generated video, on one core" (compile { })
    (sliced (pausing [ ] ++ [ "mog2" ]) // { oneCpu = true; });
  mog2-display = test "The same, with each frame shown on a virtual display"
    (pkgs.madeFrom [ server showing ] (pkgs.program "mog2-display" { } [ withDisplay "${showing}/bin/mog2" ]))
    (sliced ([ withDisplay ] ++ pausing x11 ++ [ "${showing}/bin/mog2" ]));
}

{ pkgs, ... }:
let
  runtime = pkgs.tools "opencv" {
    packages = [ "libopencv-video406" ];
    without = [ "libglx-mesa0" ];
    libraries = [ "libopencv_video.so.406" ];
  };
in
{
  mog2 = {
    description = "OpenCV's MOG2 background subtraction on generated video, on one core";
    standIn = "Aptiv's opencv_mog2";
    tools = pkgs.compile "mog2" {
      inherit runtime;
      cxx = true;
      sources = [ ./mog2.cpp ];
      packages = [ "libopencv-video-dev" ];
      flags = [ "-I$sysroot/usr/include/opencv4" "-I$sysroot/usr/include/${pkgs.triplet}/opencv4" ] ++ map (name: "-l:libopencv_${name}.so.406") [ "video" "imgproc" "core" ];
    };
    large = true;
    command = [ "mog2" "$frames" "$width" "$height" ];
    memory = [ "$width" "$height" 0.0001 ];
    metrics.fps = { unit = "frames/s"; better = "higher"; };
    # The size is that of the report's monochrome camera, an AR0144.
    scales = {
      smoke = { seconds = 0.3; frames = 30; width = 160; height = 100; };
      quick = { seconds = 2; frames = 100; width = 1280; height = 800; };
      paper = { seconds = 60; frames = 5000; width = 1280; height = 800; };
    };
  };
}

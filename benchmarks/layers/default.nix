{ pkgs, ... }:
let
  tools = pkgs.compile "layers" { sources = [ ./layers.c ]; };
  imageFiles = pkgs.run "layer-files" { } ./files.sh;
  place = pkgs.program "place-layer-files" { FILES = imageFiles; } ./place.sh;

  test = name: description: label: {
    inherit description imageFiles tools;
    disk = true;
    prepare = [ [ "${place}/bin/place-layer-files" name ] ];
    command = [ "layers" name "$files" "$passes" ];
    subject = "disk";
    metrics.rate = { inherit label; unit = "files/s"; better = "higher"; };
  };
in
{
  layer-read = test "read" "Opening and reading files of 4 KiB that came with the image, from the page cache" "Reading the image's files" // {
    slices = { seconds = 0.3; turns = 20; parameters.passes = 4; };
    scales = {
      smoke = { seconds = 0.1; files = 50; passes = 1; };
      quick = { seconds = 1; files = 500; passes = 200; };
      paper = { seconds = 20; files = 500; passes = 4000; };
    };
  };

  # A file is copied up only once in a container's life, so this has no slices, and one pass at every scale.
  copy-up = test "write" "The first write to files of 32 KiB that came with the image, which an overlay must copy" "First write to the image's files" // {
    scales = {
      smoke = { seconds = 0.1; files = 10; passes = 1; };
      quick = { seconds = 1; files = 200; passes = 1; };
      paper = { seconds = 1; files = 200; passes = 1; };
    };
  };
}

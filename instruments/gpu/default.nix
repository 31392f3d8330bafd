# What lends the machine's GPUs to a sandbox, and what lets a tool of the store load their driver.
{ pkgs }:
let
  # It is empty in the store. In a sandbox it holds the driver's libraries, since a room keeps only the store.
  place = pkgs.run "gpu-driver" { } "mkdir $out";
  # A container gets them where Debian's and Ubuntu's loaders look.
  inContainers = "/usr/lib/${pkgs.triplet}";
in
{
  # A GpuTools of tare_model.
  lending = isolation: {
    inherit place inContainers;
    mountDriver = isolation.script "mount-driver" ./mount-driver.sh;
    facts = builtins.readFile ./facts.sh;
  };

  # The LD_LIBRARY_PATH of a tool. Its own C library comes first. The last two serve the machine's own CDI devices.
  libraryPath = tools: "${tools}/lib:${place}:${inContainers}:/usr/lib64:/run/opengl-driver/lib";

  # The libraries that NVIDIA's driver links to.
  libraries = [ "libc.so.6" "libdl.so.2" "libm.so.6" "libpthread.so.0" "librt.so.1" ];
}

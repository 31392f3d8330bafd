# What Nix, Debian and the kernel each call an architecture.
{
  ofSystem = {
    x86_64-linux = "amd64";
    aarch64-linux = "arm64";
  };
  amd64 = {
    machine = "x86_64";
    triplet = "x86_64-linux-gnu";
    loader = "ld-linux-x86-64.so.2";
  };
  arm64 = {
    machine = "aarch64";
    triplet = "aarch64-linux-gnu";
    loader = "ld-linux-aarch64.so.1";
  };
}

# `nix run . -- run mine`
{
  description = "What system calls cost in a container";
  benchmarks = [ "syscalls" ];
  platforms = [ "native" "native:control" "podman" "podman:unconfined" ];
  scale = "quick";
  rounds = 5;
}

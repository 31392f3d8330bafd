{
  description = "An x86-64 machine with EFI";
  arch = "amd64";
  # Parallel jobs at paper scale, as Wen et al. set them.
  jobs = 24;
}

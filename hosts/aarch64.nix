{
  description = "An ARM server or workstation with EFI";
  arch = "arm64";
  # Parallel jobs at paper scale, as Wen et al. set them.
  jobs = 32;
}

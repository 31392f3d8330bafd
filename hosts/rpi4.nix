{
  description = "Raspberry Pi 4 Model B";
  arch = "arm64";
  # Parallel jobs at paper scale, as Wen et al. set them.
  jobs = 4;
  model = "Raspberry Pi 4";
}

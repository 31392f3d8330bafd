# `nix build .#image-board` makes its disk image, and `nix run .#bench-board` measures it.
{
  description = "My ARM board with EFI";
  arch = "arm64";
  jobs = 8;
  # Tare knows that it is on this host when the device tree or DMI names this model.
  model = "My Board";
}

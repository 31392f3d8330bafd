"""What Nix and apt do for a command: the catalog, manifests, locks, emulation and archives."""

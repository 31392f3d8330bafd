"""Watches a container or process that is already running. It only reads, and needs no Nix."""

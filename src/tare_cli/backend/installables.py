"""Builds the user's own Nix packages, as plain `nix build` would."""

import json
import os
import sys

from tare_cli.backend import nix

# Later releases of nixpkgs refuse a Nix older than 2.18, such as Debian 12's.
NIXPKGS_FOR_OLD_NIX = "github:NixOS/nixpkgs/nixos-25.05"


def ask_nix(*arguments: str) -> str:
    # For Tare's own packages, ./tare turns the registry of flakes and the binary caches off.
    settings = os.environ.get("TARE_USER_NIX_CONFIG", os.environ.get("NIX_CONFIG", ""))
    features = ["--extra-experimental-features", "nix-command flakes"]
    return nix.output_of("nix", *features, *arguments, env=os.environ | {"NIX_CONFIG": settings})


def is_nixpkgs_too_new() -> bool:
    """Return whether `nixpkgs` means its latest version, and this Nix cannot read that."""
    if ask_nix("eval", "--expr", 'builtins.compareVersions builtins.nixVersion "2.18" < 0') != "true":
        return False
    entries = (line.split() for line in ask_nix("registry", "list").splitlines())
    meanings = [(registry, target) for registry, name, target, *_ in entries if name == "flake:nixpkgs"]
    return any(registry == "global" and not target.startswith("path:") for registry, target in meanings[:1])


def build_installable(name: str) -> list[str]:
    """Build a store path or flake output of the user's, and return the store paths of its outputs."""
    nix.require_writable_store()
    if name.startswith("nixpkgs#") and is_nixpkgs_too_new():
        name = NIXPKGS_FOR_OLD_NIX + name.removeprefix("nixpkgs")
        print(f"tare: the latest nixpkgs needs Nix 2.18, so this builds {name}", file=sys.stderr)
    built = json.loads(ask_nix("build", "--no-link", "--json", "--", name))
    return [path for each in built for path in each.get("outputs", {"out": each.get("path")}).values()]

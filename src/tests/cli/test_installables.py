"""Which nixpkgs `--with-nix` builds from. checks/integration/test_with_nix.py has the real Nix."""

import pytest

from tare_cli.backend import installables

GLOBAL = "global flake:nixpkgs github:NixOS/nixpkgs/nixpkgs-unstable\n"


@pytest.mark.parametrize(
    ("is_old", "registry", "built"),
    [
        ("true", GLOBAL, "github:NixOS/nixpkgs/nixos-25.05#ripgrep"),
        ("false", GLOBAL, "nixpkgs#ripgrep"),
        ("true", f"user   flake:nixpkgs github:NixOS/nixpkgs/nixos-22.11\n{GLOBAL}", "nixpkgs#ripgrep"),
    ],
)
def test_an_old_nix_gets_the_last_nixpkgs_that_it_can_read_unless_the_user_chose_one(
    monkeypatch: pytest.MonkeyPatch, is_old: str, registry: str, built: str
) -> None:
    def answer(command: str, *arguments: str) -> str:
        return {"eval": is_old, "registry": registry, "build": f'[{{"path": "{arguments[-1]}"}}]'}[command]

    monkeypatch.setattr(installables, "ask_nix", answer)
    assert installables.build_installable("nixpkgs#ripgrep") == [built]

"""Finds the Git revision of this Tare, which a result folder records."""

import contextlib
import os
import subprocess
from pathlib import Path


def ask_git(checkout: str, *arguments: str) -> str:
    # Under sudo, Git must not leave the user's index owned by root, as `describe --dirty` would.
    command = ["git", "--no-optional-locks", "-C", checkout, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def current_revision() -> str:
    """Return the revision of the checkout that ./tare was started from, or nothing if it is not known."""
    checkout = os.environ.get("TARE_CHECKOUT")
    with contextlib.suppress(OSError):
        if checkout and Path(checkout, ".git").exists():
            commit = ask_git(checkout, "rev-parse", "-q", "--verify", "--short=12", "HEAD")
            return (
                f"{commit}, with changes" if commit and ask_git(checkout, "status", "--porcelain", "-uno") else commit
            )
    # An archive, or a flake that Nix fetched from Git, says what it was made from.
    return os.environ.get("TARE_REVISION", "")

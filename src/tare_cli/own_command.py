"""Finds the command that starts this Tare again."""

import sys


def find_own_command() -> list[str]:
    """Return what started this Tare, without its arguments."""
    return [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]]

"""Measures a machine that runs no Python: the runner's lines are recorded, replayed there, and their answers read.

Timings in an emulated host depend on every byte in it. With the runner outside, they move only when the lines do.
nix/emulation/replay.sh is the part that runs inside.
"""

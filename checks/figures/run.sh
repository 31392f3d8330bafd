#!/bin/sh
# Usage: run.sh NAME [ARGUMENT...]
# Runs one of this folder's programs with the pinned Python. Most measure a figure of docs/figures.md.
set -eu
cd "$(dirname "$0")/../.."
name=$1
shift
exec ./tare nix shell .#tools.python --command env PYTHONPATH=src:analysis:checks/integration python3 -B "checks/figures/$name.py" "$@"

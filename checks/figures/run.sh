#!/bin/sh
# Usage: run.sh NAME [ARGUMENT...]
# Measures one of the figures in docs/figures.md, with the pinned Python.
set -eu
cd "$(dirname "$0")/../.."
name=$1
shift
exec ./tare nix shell .#tools.python --command env PYTHONPATH=src:analysis python3 -B "checks/figures/$name.py" "$@"

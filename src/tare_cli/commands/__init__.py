"""One file for each command, with `SUMMARY`, `add_arguments` and `run`, and dispatch.py, which chooses among them.

The parsed arguments go no further.
"""

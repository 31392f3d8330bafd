"""One file for each command, with `SUMMARY`, `add_arguments` and `run`. The parsed arguments go no further."""

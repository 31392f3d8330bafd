"""Copies a program with its one mention of /usr/bin made an empty string."""

import sys
from pathlib import Path

FOLDER = b"\0/usr/bin\0"

original, copy = map(Path, sys.argv[1:])
data = original.read_bytes()
if data.count(FOLDER) != 1:
    sys.exit(f"{original} names /usr/bin {data.count(FOLDER)} times")
# The rest stays, since the linker may have let another string share it.
copy.write_bytes(data.replace(FOLDER, b"\0\0" + FOLDER[2:]))
copy.chmod(0o755)

"""Usage: replace_bytes.py PROGRAM OLD-HEX NEW-HEX COPY. Copies a program, with some bytes in place of others."""

import sys
from pathlib import Path

program, old, new, copy = sys.argv[1:]
code = Path(program).read_bytes()
if (count := code.count(bytes.fromhex(old))) != 1:
    sys.exit(f"{program} has the bytes {old} in {count} places, and not in one. See nix/emulation/emulator.nix.")
Path(copy).write_bytes(code.replace(bytes.fromhex(old), bytes.fromhex(new)))
Path(copy).chmod(0o755)

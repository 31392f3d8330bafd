"""Compiles the Python under some folders, to the same bytes on every machine. The store is read-only later."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Bytecode depends on what its compiler has seen before, so the batches must not depend on the number of cores.
BATCH = 150


def compile_tree(folder: Path) -> None:
    sources = sorted(str(path) for path in folder.rglob("*.py") if path.is_file())
    command = ["python3", "-B", "-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash"]
    batches = [command + sources[start : start + BATCH] for start in range(0, len(sources), BATCH)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(subprocess.check_call, batches))


if __name__ == "__main__":
    compile_tree(Path(sys.argv[1]))

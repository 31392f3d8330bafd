"""Says what was missing when a user's command ended with status 127, which a shell and a loader both use."""

import re

from tare_model.obstacles import Obstacle

# glibc's loader, and musl's.
MISSING_LIBRARY = re.compile(r"(?:error while loading shared libraries:|Error loading shared library) ([^\s:]{1,200}):")
# bash says this of a program that is there, and whose loader or #! line names a file that is not.
MISSING_INTERPRETER = re.compile(r"cannot execute: required file not found|: bad interpreter: |env: \S{1,200}\\r")
# It says this of a path, and "command not found" of a name that it looked for on the PATH.
MISSING_PATH = re.compile(r": ([^\s/]{0,200}/\S{1,200}): (?:No such file or directory|not found)$", re.MULTILINE)


def describe_missing(output: str) -> Obstacle:
    others = "and would not be on the others"
    ways = "add its package with --with, or use this machine's with --from-machine"
    if library := MISSING_LIBRARY.search(output):
        return Obstacle(f"the library {library[1]} was not found, {others}", f"Put it beside the program, {ways}.")
    if MISSING_INTERPRETER.search(output):
        remedy = (
            f"If it is a script, see that its lines do not end as on Windows (CRLF). Or else check its path, {ways}."
        )
        return Obstacle(f"a program's loader or interpreter was not found, {others}", remedy)
    if path := MISSING_PATH.search(output):
        remedy = f"A workload sees only the folders that you give it, as with --mount . for this one. Or else {ways}."
        return Obstacle(f"{path[1]} was not found, {others}", remedy)
    return Obstacle(f"a program was not found, {others}", f"Check its spelling, {ways}.")

"""Says what was missing when a user's command ended with status 127, which a shell and a loader both use."""

import re

from tare_model.obstacles import Obstacle

# glibc's loader, and musl's.
MISSING_LIBRARY = re.compile(r"(?:error while loading shared libraries:|Error loading shared library) ([^\s:]{1,200}):")
# bash says this of a program that is there, and whose loader or #! line names a file that is not.
MISSING_INTERPRETER = re.compile(r"cannot execute: required file not found|: bad interpreter: ")


def describe_missing(output: str) -> Obstacle:
    others = "and would not be on the others"
    ways = "add its package with --with, or use this machine's with --from-machine"
    if library := MISSING_LIBRARY.search(output):
        return Obstacle(f"the library {library[1]} was not found, {others}", f"Put it beside the program, {ways}.")
    if MISSING_INTERPRETER.search(output):
        return Obstacle(f"a program's loader or interpreter was not found, {others}", f"Check its path, {ways}.")
    return Obstacle(f"a program was not found, {others}", f"Check its spelling, {ways}.")

"""Makes text from a workload or a file safe to print."""

import re

# Colours, cursor movements, and the title of the window. What is left of any other sequence is harmless text.
ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# These are the control codes but for the newline, and the marks that turn the direction of writing.
CONTROL_CODE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return the text without anything that a terminal would obey. Its lines stay."""
    return CONTROL_CODE.sub(" ", ESCAPE_SEQUENCE.sub("", text))

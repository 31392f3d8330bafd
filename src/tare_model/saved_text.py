"""Turns a file that a user saved into text."""

import io

from tare_model.errors import UsageError

SAVE_AS_UTF_8 = "Save it as UTF-8, which in PowerShell is `Out-File -Encoding utf8`."


def decode_text(data: bytes, encoding: str = "utf-8", errors: str = "strict", remedy: str = SAVE_AS_UTF_8) -> str:
    """Return it with no byte-order mark, and with a newline for each kind of line ending."""
    try:
        text = data.decode(encoding, errors)
    except LookupError:
        raise UsageError(f"there is no text encoding called '{encoding}'") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UsageError(f"line {line} is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise UsageError(f"it is not {encoding} text: it has null bytes, as UTF-16 does. {remedy}")
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()

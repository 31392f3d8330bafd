"""How names and lists are written for people."""

import os.path
import re
import unicodedata
from collections.abc import Iterable, Sequence


def one_line(text: str) -> str:
    """Without the control characters that XML forbids and a terminal obeys."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", text)


def fold_name(name: str) -> str:
    """What two spellings of a name share: letter case, Unicode form and a full stop at the end do not count."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Iterable[str], most: int = 3) -> str:
    """The first few, each once."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:most]) + (f" and {len(unique) - most:,} more" if len(unique) > most else "")


def cut_to_difference(old: str, new: str, most: int = 100) -> list[str]:
    """Return two values without the items of a list that both have, and without the digests of store paths."""
    items = [text.split(", ") for text in (old, new)]
    old, new = (", ".join(item for item in own if item not in other) for own, other in (items, items[::-1]))
    if not (old or new):
        old, new = map(", ".join, items)
    old, new = (re.sub(r"/nix/store/(\w{7})\w{25}-", r"\1…", text) for text in (old, new))
    start = max(0, len(os.path.commonprefix([old, new])) - 20) if max(len(old), len(new)) > most else 0
    return [("…" if start else "") + shorten(text[start:], most) for text in (old, new)]


def join_with_and(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else "".join(words)

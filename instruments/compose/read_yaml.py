"""Prints the documents of a YAML file as a JSON list. Usage: read_yaml.py FOLDER-OF-PYYAML <FILE

Aliases can make a few lines stand for gigabytes, or for themselves. Compose would not notice, so its files
come here too.
"""

import json
import sys
from typing import Any

sys.path.append(sys.argv[1])
import yaml  # type: ignore[import]

MOST_VALUES = 200_000


class Loader(yaml.SafeLoader):  # type: ignore[misc]
    """It takes Compose's own tags, such as !reset, and reads 12:30 and dates as text."""


def construct_number(loader: Any, node: Any) -> Any:
    return node.value if ":" in node.value else loader.construct_yaml_int(node)


def count_values(node: Any, counted: dict[int, float]) -> float:
    if id(node) not in counted:
        # A value that holds itself finds this.
        counted[id(node)] = float("inf")
        items = [] if isinstance(node.value, str) else node.value
        parts = (part for item in items for part in (item if isinstance(item, tuple) else [item]))
        counted[id(node)] = 1 + sum(count_values(part, counted) for part in parts)
    return counted[id(node)]


def read(text: str) -> list[Any]:
    loader, documents = Loader(text), []
    while loader.check_node():
        if count_values(node := loader.get_node(), {}) > MOST_VALUES:
            sys.exit(f"with its aliases written out, it would have more than {MOST_VALUES:,} values")
        documents.append(loader.construct_document(node))
    return documents


Loader.add_multi_constructor("!", lambda *_: None)
Loader.add_constructor("tag:yaml.org,2002:int", construct_number)
for kind in ("timestamp", "value", "binary"):
    Loader.add_constructor(f"tag:yaml.org,2002:{kind}", Loader.construct_scalar)
try:
    json.dump(read(sys.stdin.read()), sys.stdout)
except RecursionError:
    sys.exit("its values are nested too deeply")
except yaml.YAMLError as error:
    sys.exit(str(error).replace('in "<unicode string>", ', "in ").partition(":\n")[0])

"""The keys of a study file that stand for flags of a workload and its cases, such as `command` and `sweep`."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.toml_file import STRING_OR_COMMENT, KeyTypes
from tare_cli.workload.command import WORKLOAD_SETTINGS, resolve_paths
from tare_cli.workload.http import hide_header
from tare_cli.workload.service import HTTP_KEYS
from tare_cli.workload.versions import hide_value
from tare_model.errors import errors_in, require_known
from tare_model.flags import Flags
from tare_model.neighbour import NEIGHBOUR_SETTINGS
from tare_model.setting import Setting
from tare_model.settings import AMOUNT, SETTINGS_BY_NAME, SWITCH

# A study file describes servers by its tables.
OF_SERVERS = ("compose", "container", "load", "failures", "requests")
SETTINGS_BY_KEY = {
    setting.flag.removeprefix("--").replace("-", "_"): setting
    for setting in [
        *WORKLOAD_SETTINGS,
        *(SETTINGS_BY_NAME[name] for name in ("sweep", *NEIGHBOUR_SETTINGS, "max_loss")),
    ]
    if setting.name not in OF_SERVERS
}
FLAG_KEYS: KeyTypes = dict.fromkeys(SETTINGS_BY_KEY, (str, list)) | {"workdir": (str,), "body": (str,)}
FLAG_KEYS = {**FLAG_KEYS, **dict.fromkeys(("max_loss", "port", "rate", "connections", "duration"), AMOUNT)}
FLAG_KEYS = {**FLAG_KEYS, **{key: SWITCH for key, setting in SETTINGS_BY_KEY.items() if not setting.metavar}}


def parse_value(setting: Setting, value: Any) -> Any:
    if isinstance(value, bool):
        return value
    texts = value if isinstance(value, list) else [str(value)]
    for text in texts if setting.choices else []:
        require_known(setting.name, text, setting.choices)
    with errors_in(setting.name):
        return list(map(setting.parse, texts)) if setting.repeats else setting.parse(",".join(texts))


def read_study_flags(table: Mapping[str, Any], folder: Path) -> Flags:
    """Its paths begin at `folder`."""
    table = {**{key: value for key, value in table.get("load", {}).items() if key in HTTP_KEYS}, **table}
    values = {each.name: parse_value(each, table[key]) for key, each in SETTINGS_BY_KEY.items() if key in table}
    return resolve_paths(Flags(**values), folder.resolve())


def fill_from_file(flags: Flags, of_file: Flags) -> Flags:
    given = {setting.name: getattr(flags, setting.name) for setting in SETTINGS_BY_KEY.values()}
    unset = (name for name, value in given.items() if value is False or value in (None, []))
    return replace(flags, **{name: getattr(of_file, name) for name in unset})


def hide_secrets(text: str, flags: Flags) -> str:
    """Return the file's text with only the names of its variables and headers, since a result folder keeps it."""
    hidden = {each: hide_value(each) for each in flags.env} | {each: hide_header(each) for each in flags.header}

    def hide(token: str) -> str:
        value = "" if token.startswith("#") else tomllib.loads(f"value = {token}")["value"]
        return json.dumps(hidden[value]) if value in hidden else token

    return STRING_OR_COMMENT.sub(lambda found: hide(found[0]), text) if hidden else text

"""Prints a Compose file as JSON, as Compose's own parser has checked and resolved it. Usage: read.py FILE"""

import json
import os
import sys
from typing import Any

from compose.config import config, types  # type: ignore[import]
from compose.config.environment import Environment  # type: ignore[import]
from compose.config.errors import ConfigurationError  # type: ignore[import]


def to_json(value: Any) -> Any:
    if isinstance(value, types.VolumeSpec):
        kind = "bind" if value.external and not value.is_named_volume else "volume"
        return {"type": kind, "source": value.external, "target": value.internal}
    if isinstance(value, types.MountSpec):
        return {"type": value.type, "source": value.source, "target": value.target}
    if isinstance(value, types.ServicePort):
        return {"target": value.target, "published": value.published, "protocol": value.protocol or "tcp"}
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    return list(map(to_json, value)) if isinstance(value, list | tuple) else value


def main(path: str) -> None:
    folder = os.path.dirname(path)
    details = config.find(folder, [path], Environment.from_env_file(folder))
    # This parser is older than the key, which only names the project.
    top = details.config_files[0].config
    name = top.pop("name", None) if isinstance(top, dict) else None
    loaded = config.load(details)
    parts = {"services": loaded.services, "volumes": loaded.volumes, "networks": loaded.networks}
    json.dump(to_json(parts) | {"name": name or os.path.basename(folder)}, sys.stdout, default=str)


try:
    main(sys.argv[1])
except (ConfigurationError, ValueError) as error:
    sys.exit(str(error))

"""Builds an unrelocated root: packages, plus the files and links that maintainer scripts would add."""

import json
import os
from pathlib import Path

from debs import link, unpack

spec = json.loads(Path(os.environ["specPath"]).read_text())
out = Path(os.environ["out"])
out.mkdir()
unpack(spec["debs"], out, spec["drop"])
for name in [*spec["files"], *spec["links"]]:
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).unlink(missing_ok=True)
for name, text in spec["files"].items():
    (out / name).write_text(text)
for name, target in spec["links"].items():
    if target.startswith("/"):
        (out / name).symlink_to(target)
    else:
        link(out, name, target)

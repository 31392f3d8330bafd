"""Has Compose itself resolve a project: its override file, includes, profiles and variables."""

import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tare_cli.backend import nix
from tare_model.errors import UsageError, errors_in
from tare_model.saved_text import decode_text

MOST_BYTES, READ_LIMIT = 1 << 20, 30
# Compose looks for these in this order, and adds the override file only to them.
USUAL_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
Table = dict[str, Any]


@dataclass(frozen=True)
class Project:
    # As `docker compose config` shows it.
    table: Table
    folder: Path
    # A phrase for each thing that is not as the user may expect.
    changes: list[str]

    def in_order(self, names: Iterable[str]) -> "Project":
        """Return it with these services first."""
        services = self.table.get("services") or {}
        first = {name: services[name] for name in names if name in services}
        return replace(self, table=self.table | {"services": first | services})


def call(program: str, arguments: Sequence[str], text: str) -> subprocess.CompletedProcess[str]:
    command = [str(nix.build("lab.composeReader") / "bin" / program), *arguments]
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=READ_LIMIT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise UsageError(f"the parser had not read it after {READ_LIMIT} s") from None
    if done.returncode:
        said = " ".join(line.strip() for line in done.stderr.splitlines() if not line.startswith("time="))
        # Compose quotes the line of a file of variables that it cannot read, and that may be a secret.
        raise UsageError(re.sub(r"( in variable name| quoted value) .*", r"\1", said)[:500])
    return done


def read_text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise UsageError(f"it must be a file of at most {MOST_BYTES >> 20} MiB")
    return decode_text(path.read_bytes())


def read_yaml(path: Path) -> list[Any]:
    """Return its documents."""
    with errors_in(path):
        return list(json.loads(call("read-yaml", [], read_text(path)).stdout))


def list_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for the Compose file in it. A lone file of a usual name brings its override file."""
    first, *more = given
    if first.is_dir():
        first = next((first / name for name in USUAL_NAMES if (first / name).is_file()), first / USUAL_NAMES[0])
    if more or first.name not in USUAL_NAMES:
        return [first, *more]
    overrides = (first.with_suffix(f".override{suffix}") for suffix in (first.suffix, ".yml", ".yaml"))
    return [first, *[path for path in overrides if path.is_file()][:1]]


def resolve(folder: Path, files: Iterable[Path | str], text: str = "") -> Project:
    # Compose refuses a folder whose name has no Latin letter or digit, unless the project has another name.
    name = [] if re.search(r"[a-z0-9]", folder.name.lower()) else ["--project-name=project"]
    arguments = [f"--project-directory={folder}", *name, *(f"--file={file}" for file in files)]
    done = call("docker-compose", [*arguments, "config", "--format=json"], text)
    unset = sorted(set(re.findall(r'The \\"(\w+)\\" variable is not set', done.stderr)))
    changes = [f"the variable {name} is not set, so it is empty" for name in unset]
    # Its output is a Compose file again, in which a dollar sign is written twice.
    return Project(json.loads(done.stdout.replace("$$", "$")), folder, changes)


def read_project(given: Sequence[Path]) -> Project:
    files = list_files(given)
    documents = [each for file in files for each in read_yaml(file) if isinstance(each, dict)]
    if (variables := files[0].with_name(".env")).is_file():
        with errors_in(variables):
            read_text(variables)
    with errors_in(files[0]):
        project = resolve(files[0].parent, files)
    # Compose sorts the services by name, and their order in the file decides which one a load is for.
    return project.in_order(name for document in documents for name in document.get("services") or {})


def resolve_table(table: Table, folder: Path) -> Project:
    """Return a project that Tare has written, in which a dollar sign is plain text."""
    return resolve(folder, ["-"], json.dumps(table, ensure_ascii=False).replace("$", "$$")).in_order(table["services"])


def look_up(name: str, folder: Path) -> str:
    """Return the variable's value in the shell, or else in the project's `.env`."""
    table = {"services": {"a": {"image": "a", "environment": {"A": f"${{{name}?it is not set}}"}}}}
    return str(resolve(folder, ["-"], json.dumps(table)).table["services"]["a"]["environment"]["A"])

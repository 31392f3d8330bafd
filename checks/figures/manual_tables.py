"""Usage: manual_tables. Writes the manual's tables of commands, flags and engines again, from the code."""

import argparse
import json
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tare_cli.commands.dispatch import NIX_COMMAND, NIX_SUMMARY
from tare_cli.main import COMMANDS
from tare_cli.request.study_flags import SETTINGS_BY_KEY
from tare_model.setting import Reuse, Setting
from tare_model.settings import SETTINGS

CHECKOUT = Path(__file__).parents[2]
COMMANDS_PAGE = CHECKOUT / "docs/reference/commands.md"
ENGINES_PAGE = CHECKOUT / "docs/reference/benchmarks.md"
MARK = "<!-- `sh checks/figures/run.sh manual_tables` writes this table of {}. -->\n\n"
# One argument in a line of usage: a group in brackets, a flag with its value, or a word.
ARGUMENT = re.compile(r"\[(?:[^][]|\[[^]]*\])*\]|--\S+ \S+|\S+")


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in [headings, *rows]]
    return "".join([lines[0], "|---" * len(headings) + "|\n", *lines[1:]])


def capitalise(text: str) -> str:
    return text[0].upper() + text[1:]


def list_arguments(command: str) -> list[str]:
    parser = argparse.ArgumentParser(prog=command, add_help=False)
    COMMANDS[command].add_arguments(parser)
    return ARGUMENT.findall(" ".join(parser.format_usage().split()[2:]))


def describe_usage(command: str) -> str:
    """The flags of `run` have a table of their own, so a command that takes most of them does not list them."""
    arguments = list_arguments(command)
    of_run = {argument for argument in list_arguments("run") if argument.startswith("[--")}
    if len(of_run & set(arguments)) > len(of_run) / 2:
        arguments = [*(argument for argument in arguments if argument not in of_run), "[FLAGS]"]
    return " ".join([command, *arguments])


def tabulate_commands() -> str:
    rows = [(f"`{describe_usage(name)}`", capitalise(command.SUMMARY)) for name, command in COMMANDS.items()]
    return format_table(("Command", "Does"), [*rows, (f"`{NIX_COMMAND} ARGS...`", capitalise(NIX_SUMMARY))])


def mark_setting(setting: Setting) -> str:
    marks = {
        "S": setting.in_study or setting in SETTINGS_BY_KEY.values(),
        "T": bool(setting.toml),
        "L": setting.reuse == Reuse.TAKE,
        "A": setting.reuse == Reuse.ASK,
    }
    return "".join(mark for mark, applies in marks.items() if applies)


def tabulate_flags() -> str:
    rows = [
        ("`" + f"{setting.flag} {setting.metavar}".strip() + "`", capitalise(setting.help), mark_setting(setting))
        for setting in SETTINGS
    ]
    return format_table(("Flag", "Meaning", "Marks"), rows)


def tabulate_engines(engines: Mapping[str, Any]) -> str:
    """Take the engines as `tare list --json` gives them. Those of one kind with the same parameters share a row."""
    groups: dict[tuple[str, str], list[str]] = {}
    for name, engine in engines.items():
        parameters = ", ".join(f"`{parameter}`" for parameter in engine["parameters"])
        groups.setdefault((engine["kind"], parameters or "None"), []).append(f"`{name}`")
    rows = [(", ".join(names), kind, parameters) for (kind, parameters), names in sorted(groups.items())]
    return format_table(("Name", "Kind", "Parameters"), rows)


def with_tables(page: Path, **tables: str) -> str:
    """Return the page's text with each of these tables in place of the one under its mark."""
    text = page.read_text()
    for name, table in tables.items():
        before, after = text.split(MARK.format(name))
        text = before + MARK.format(name) + table + re.sub(r"\A(?:\|.*\n)*", "", after)
    return text


def render_commands_page() -> str:
    return with_tables(COMMANDS_PAGE, commands=tabulate_commands(), flags=tabulate_flags())


def render_engines_page(engines: Mapping[str, Any]) -> str:
    return with_tables(ENGINES_PAGE, engines=tabulate_engines(engines))


if __name__ == "__main__":
    COMMANDS_PAGE.write_text(render_commands_page())
    listed = json.loads(subprocess.check_output([CHECKOUT / "tare", "list", "--json"]))
    ENGINES_PAGE.write_text(render_engines_page(listed["engines"]))

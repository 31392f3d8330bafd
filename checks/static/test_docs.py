"""The docs agree with the code: their flags are the parser's, and what they link to or name exists."""

import argparse
import csv
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest

from manual_tables import COMMANDS_PAGE, render_commands_page
from markdown_pages import CHECKOUT, DOCS, names_in, rows_under, without_code_blocks
from tare_cli.commands.dispatch import NIX_COMMAND
from tare_cli.main import COMMAND_NAMES, COMMANDS, parse_arguments
from tare_model.entries import ENTRY_TYPES
from tare_model.settings import SETTINGS

PAGES = {str(path.relative_to(CHECKOUT)): path for path in [CHECKOUT / "README.md", *sorted(DOCS.rglob("*.md"))]}
# As `wc -w` counts them, with the changelog.
MOST_WORDS = 25_000
SOURCE_FOLDERS = (
    *("analysis", "benchmarks", "checks", "containers", "docs", "guests"),
    *("hosts", "instruments", "nix", "src", "studies"),
)
# The repository had these folders once, so a path that starts with one is stale.
FORMER_FOLDERS = ("cli", "lib", "os", "pkgs", "runner", "tests")
SOURCE_PATH = re.compile(rf"(?<![\w./#-])(?:{'|'.join(SOURCE_FOLDERS + FORMER_FOLDERS)})/[\w./+*-]*")
every_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z0-9-]*", text))


def anchors_of(page):
    """Return the anchors that GitHub makes of its headings."""
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    """Return the file and the anchor of each link that stays in the repository."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", without_code_blocks(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def test_the_manual_is_within_its_length():
    words = sum(len(page.read_text().split()) for page in [*PAGES.values(), CHECKOUT / "CHANGELOG.md"])
    assert words <= MOST_WORDS, "Leave something out, or move it beside the code. Do not squeeze the sentences."


def test_the_generated_tables_of_commands_and_flags_are_current():
    assert COMMANDS_PAGE.read_text() == render_commands_page(), "Run `sh checks/figures/run.sh manual_tables`."


def test_the_table_of_commands_has_each_with_its_flags():
    usages = {
        usage.split()[0]: usage for row in rows_under("reference/commands.md", "Commands") for usage in names_in(row[0])
    }
    assert list(usages) == list(COMMAND_NAMES)
    for name, command in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        command.add_arguments(parser)
        of_run = {setting.flag for setting in SETTINGS} if usages[name].endswith("[FLAGS]") else set()
        assert flags_in(usages[name]) == flags_in(parser.format_usage()) - of_run, name


@pytest.mark.parametrize("path", sorted((DOCS / "scorecards").iterdir()), ids=lambda path: path.stem)
def test_the_table_of_scorecards_counts_the_verdicts_of_each(path):
    verdicts = Counter(row["verdict"] for row in csv.DictReader(path.read_text().splitlines()))
    rows = {names_in(study)[0]: counts for study, _, *counts in rows_under("reference/papers.md", "Scorecards")}
    assert rows[path.stem] == [
        str(verdicts[verdict]) for verdict in ("reproduced", "contradicted", "undecided", "not comparable")
    ]


def test_the_table_of_the_journal_has_each_type_of_entry():
    rows = rows_under("reference/results.md", "The journal, format 2")
    assert {name for row in rows for name in names_in(row[0])} == {"run", *ENTRY_TYPES}


def test_the_parser_accepts_each_command_that_a_page_shows():
    lines = (
        line.replace("\\\n", " ")
        for page in PAGES.values()
        for line in re.findall(r"^(?:\$ )?(?:sudo )?\./tare ((?:.*\\\n)*.*)", page.read_text(), re.MULTILINE)
    )
    commands = [shlex.split(re.split(r" (?:>|\|\| |&& )", line)[0], comments=True) for line in lines]
    parsed = [parse_arguments(command) for command in commands if command[0] != NIX_COMMAND]
    assert len(parsed) > 20


@every_page
def test_each_link_leads_to_a_file_and_a_heading(page):
    assert [file for file, _ in links_of(page) if not file.exists()] == []
    assert [
        f"{file.name}#{anchor}" for file, anchor in links_of(page) if anchor and anchor not in anchors_of(file)
    ] == []


@every_page
def test_each_source_path_exists(page):
    # Capitals mark a placeholder, as in benchmarks/NAME.
    code = " ".join(re.findall(r"`([^`\n]+)`", without_code_blocks(page)))
    paths = [path.rstrip("./") for path in SOURCE_PATH.findall(code) if path.islower()]
    assert [path for path in paths if not any(CHECKOUT.glob(path))] == []


def test_each_page_is_linked_from_another():
    linked = {file for page in PAGES.values() for file, _ in links_of(page) if file != page}
    assert [name for name, page in PAGES.items() if page not in linked] == ["README.md"]


def test_each_page_that_the_source_names_exists():
    sources = (
        path
        for folder in SOURCE_FOLDERS
        for path in (CHECKOUT / folder).rglob("*")
        if path.suffix in (".py", ".nix", ".sh", ".j2", ".toml") and path != Path(__file__)
    )
    named = {(name, path.name) for path in sources for name in re.findall(r"docs/[\w/-]+\.md", path.read_text())}
    assert named and [(name, source) for name, source in named if name not in PAGES] == []


def test_the_guide_shows_the_example_engine_as_it_is():
    example = (DOCS / "examples/containers/unshare.nix").read_text()
    assert f"```nix\n{example}```" in (DOCS / "guides/extending.md").read_text()

"""Each samples/expected.json gives, for each captured output, its values or the cause of its rejection."""

import json
from pathlib import Path

import pytest

from tare_runner.parsers import ParseError, decode, parse, parser_files

CASES = [
    pytest.param(listing.parents[1].name, listing.with_name(name), expected, id=f"{listing.parents[1].name}/{name}")
    for listing in sorted(Path(__file__).parent.glob("*/samples/expected.json"))
    for name, expected in json.loads(listing.read_text()).items()
]
GOOD = [case for case in CASES if isinstance(case.values[2], dict)]
BAD = [case for case in CASES if isinstance(case.values[2], str)]


def test_every_parser_has_a_good_sample():
    assert {case.values[0] for case in GOOD} == set(parser_files())


@pytest.mark.parametrize(("tool", "path", "expected"), GOOD)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r\n")])
def test_good_output_gives_its_values_however_it_was_saved(tool, path, expected, encoding, newline):
    assert parse(tool, decode(path.read_text().replace("\n", newline).encode(encoding))) == expected


@pytest.mark.parametrize(("tool", "path", "cause"), BAD)
def test_failed_output_is_rejected_with_its_cause(tool, path, cause):
    with pytest.raises(ParseError, match=cause):
        parse(tool, path.read_text())


@pytest.mark.parametrize(("tool", "path", "expected"), GOOD)
def test_output_cut_short_never_gives_a_wrong_value(tool, path, expected):
    text = path.read_text()
    for length in range(0, len(text), 1 + len(text) // 1500):
        try:
            found = parse(tool, text[:length])
        except ParseError:
            continue
        assert found.items() <= expected.items()


@pytest.mark.parametrize(("tool", "path", "expected"), GOOD)
def test_two_runs_in_one_file_are_refused(tool, path, expected):
    with pytest.raises(ParseError, match="runs"):
        parse(tool, path.read_text() * 2)


@pytest.mark.parametrize("separator", [";", "\t", '","'])
def test_bonnies_line_may_have_been_through_a_spreadsheet(separator):
    line = (Path(__file__).parent / "bonnie++/samples/files.txt").read_text().splitlines()[-1]
    quote = '"' * (separator == '","')
    assert parse("bonnie++", quote + f"{line},".replace(",", separator) + quote)["seq_create"] == 42137


def test_a_decimal_comma_is_not_read_as_a_shorter_number():
    text = (Path(__file__).parent / "sysbench/samples/cpu.txt").read_text()
    with pytest.raises(ParseError):
        parse("sysbench", text.replace("2943.49", "2943,49"))

"""Each samples/expected.json gives, for each captured output, its values or the cause of its rejection."""

import json
import re
from pathlib import Path

import pytest

from tare_model.saved_text import decode_text
from tare_runner.parsers import ParseError, parse, parser_files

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
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", " \r\n")])
def test_good_output_gives_its_values_however_it_was_saved(tool, path, expected, encoding, newline):
    assert parse(tool, decode_text(path.read_text().replace("\n", newline).encode(encoding))) == expected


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


@pytest.mark.parametrize(
    ("tool", "path", "expected"), [case for case in GOOD if '"correct"' in case.values[1].read_text()]
)
def test_a_program_that_got_a_wrong_result_has_no_score(tool, path, expected):
    with pytest.raises(ParseError, match="the result is wrong"):
        parse(tool, path.read_text().replace("true", "false"))


@pytest.mark.parametrize(
    ("tool", "name", "old", "new", "cause"),
    [
        ("hpcc", "quick.txt", "Success=1", "Success=0", "own checks"),
        ("glmark2", "window.txt", "Validation: Success", "Validation: Failure", "Validation: Failure"),
        ("glmark2", "window.txt", "[build] <default>: V", "tare: drawing on a GPU\nV", "llvmpipe .* drew in software"),
        ("glmark2", "window.txt", "GL_RENDERER", "GL_OTHER", "did not name its renderer"),
        ("cyclictest", "smoke.txt", '"return_code": 0', '"return_code": 1', "status 1"),
    ],
)
def test_a_tools_own_verdict_outranks_its_score(tool, name, old, new, cause):
    with pytest.raises(ParseError, match=cause):
        parse(tool, (Path(__file__).parent / tool / "samples" / name).read_text().replace(old, new))


def test_a_lost_round_trip_is_counted_and_left_out_of_the_mean():
    text = (Path(__file__).parent / "dds/samples/two-containers.txt").read_text()
    assert parse("dds", text)["rtt_1kB"] == pytest.approx((301.9 + 180.0 + 159.3 + 164.3 + 172.5) / 5000)
    found = parse("dds", text.replace("301.9", "lost"))
    assert (found["delivered_1kB"], found["lost_1kB"], found["rtt_1kB"]) == (4, 1, pytest.approx(0.169025))


def test_an_applications_start_is_apart_from_its_engines():
    found = parse("application", (Path(__file__).parent / "application/samples/two-containers.txt").read_text())
    assert found["launch_rerun"] == pytest.approx(4757.101966 - 4756.653908)
    assert found["start_rerun"] == pytest.approx(4757.606503 - 4757.101966)
    assert found["memory"] == pytest.approx((23849 + 1134) / 1024, rel=0.01)


def test_a_chain_whose_clocks_disagree_has_no_latency():
    text = (Path(__file__).parent / "driving-stack/samples/native.txt").read_text()
    early = re.sub(r"(chain \d+ \S+ )\S+", r"\g<1>1.000000", text)
    with pytest.raises(ParseError, match="do not add up"):
        parse("driving-stack", early)


def test_a_decimal_comma_is_not_read_as_a_shorter_number():
    text = (Path(__file__).parent / "sysbench/samples/cpu.txt").read_text()
    with pytest.raises(ParseError):
        parse("sysbench", text.replace("2943.49", "2943,49"))

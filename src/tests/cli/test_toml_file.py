import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tare_cli.request.study_file import KEYS
from tare_cli.toml_file import parse_toml, read_text
from tare_model.errors import UsageError


@pytest.mark.parametrize("name", ["curly", "curly-app", "empty-description"])
def test_valid_toml_is_read_as_it_stands(name):
    text = (Path(__file__).parent / f"studies/{name}.toml").read_text()
    assert parse_toml(text, KEYS) == tomllib.loads(text)


@given(st.text("\u201c\u201d\xa0\"'\\#\n\r a"))
def test_any_text_in_a_string_arrives_as_it_was_written(text):
    assert parse_toml(f"description = {json.dumps(text, ensure_ascii=False)}", KEYS) == {"description": text}


@pytest.mark.parametrize(
    "line",
    [
        "scale = \u201cquick\u201d",
        'scale = "quick\u201d',
        "scale = \u2018quick\u2019",
        "scale = \u201equick\u201c",
        "rounds =\xa02",
    ],
)
@pytest.mark.parametrize("ending", ["", "\nmargin = 3\n"])
def test_a_word_processors_quotes_and_spaces_are_named(line, ending):
    with pytest.raises(UsageError, match=r"(line 2|end of document).*curly quote or a no-break space"):
        parse_toml(f"# A study\n{line}{ending}", KEYS)


def test_curly_quotes_in_a_string_are_not_blamed_for_another_lines_mistake():
    with pytest.raises(UsageError, match=r"line 2, column \d+\)$"):
        parse_toml('description = "a \u201cfast\u201d one"\nscale = quick\n', KEYS)


@pytest.mark.parametrize(
    ("encoding", "said"), [("cp1252", "line 2 is not utf-8"), ("utf-16", "line 1 is not utf-8"), ("utf-16-le", "utf-8")]
)
def test_a_file_that_is_not_utf_8_is_told_how_to_be_saved(tmp_path, encoding, said):
    (tmp_path / "mine.toml").write_bytes('rounds = 2\ndescription = "café"'.encode(encoding))
    with pytest.raises(UsageError, match=f"{said}.*Save it as UTF-8"):
        read_text(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    "key", ["{}a = 1", "[{}a]", "[[{}a]]", "x = {{ {}a = 1 }}"], ids=["key", "table", "array", "inline"]
)
@pytest.mark.parametrize("part", ["a.", '"a=," . ', "\u201ca\u201d."])
def test_a_key_of_too_many_parts_is_refused(key, part):
    with pytest.raises(UsageError, match="a key of over 20 parts"):
        parse_toml(key.format(part * 100_000), KEYS)


def test_dots_in_strings_and_comments_are_no_parts_of_a_key():
    dots = "a." * 50
    assert parse_toml(f'# {dots}\ndescription = """\n{dots}"""', KEYS) == {"description": dots}


@pytest.mark.parametrize("quote", ["\u201c", "\\\u201c", '\\"'])
def test_a_line_of_quotes_is_refused(quote):
    with pytest.raises(UsageError, match=r"line 1|end of document"):
        parse_toml("description = \u201c" + quote * 100_000, KEYS)


@pytest.mark.parametrize(
    ("text", "said"), [("rounds = " + "[" * 5000, "nested too deeply"), ("rounds = ", "Invalid")], ids=range(2)
)
def test_what_is_not_toml_gets_a_message(text, said):
    with pytest.raises(UsageError, match=said):
        parse_toml(text, KEYS)

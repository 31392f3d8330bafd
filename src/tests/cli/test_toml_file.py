import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tare_cli.request.study_file import KEYS
from tare_cli.toml_file import parse_toml
from tare_model.errors import UsageError
from tare_runner.parsers import decode


@pytest.mark.parametrize("name", ["curly", "curly-app", "empty-description"])
def test_valid_toml_is_read_as_it_stands(name):
    text = (Path(__file__).parent / f"studies/{name}.toml").read_text()
    assert parse_toml(text, KEYS) == tomllib.loads(text)


@given(st.text("\u201c\u201d\xa0\"'\\#\n\r a"))
def test_any_text_in_a_string_arrives_as_it_was_written(text):
    assert parse_toml(f"description = {json.dumps(text, ensure_ascii=False)}", KEYS) == {"description": text}


def test_curly_delimiters_still_work_and_leave_other_strings_alone():
    text = "benchmarks =\xa0[\u201cit's\u201d, \"b\u201d]\rdescription = 'a \u201cfast\u201d one' # \u201c"
    assert parse_toml(text, KEYS) == {"benchmarks": ["it's", "b"], "description": "a \u201cfast\u201d one"}


def test_a_letter_that_is_not_utf_8_is_refused_only_where_it_would_change_the_run():
    assert parse_toml(decode('# café\ndescription = "café"\nrounds = 2'.encode("cp1252")), KEYS)["rounds"] == 2
    with pytest.raises(UsageError, match="service has a letter that is not UTF-8"):
        parse_toml(decode('[service]\ncommand = "serve café"'.encode("cp1252")), KEYS)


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

import pytest
from compare import main

HEADER = "platform,benchmark,metric,round,value\n"
PROBLEMS = "status,benchmark,platform,cause\n"


@pytest.fixture
def build(tmp_path):
    def write(name, values, console="booted", problems=""):
        (folder := tmp_path / name).mkdir()
        files = {"samples.csv": HEADER + values, "problems.csv": PROBLEMS + problems}
        for file, text in (files | {"console.log": console, "journal.jsonl": ""}).items():
            (folder / file).write_text(text)
        return str(folder)

    return write


def test_the_last_digit_a_lost_value_and_a_new_one_all_differ_from_the_expected_values(build, capsys):
    expected = build("old", "a,x,m,1,0.10000000000000001\na,same,m,1,5\na,lost,m,1,2\n")
    folder = build("new", "a,x,m,1,0.10000000000000002\na,same,m,1,5\na,new,m,1,3\n")
    assert main([folder, "--expected", f"{expected}/samples.csv"]) == 1
    _, *table, finding, advice = capsys.readouterr().out.splitlines()
    assert [(row[1], *row[-2:]) for row in map(str.split, table)] == [
        ("lost", "2", "absent"),
        ("new", "absent", "3"),
        ("x", "0.10000000000000001", "0.10000000000000002"),
    ]
    assert "differs from the expected values" in finding and "./tare check accept" in advice
    assert main([folder, "--expected", f"{folder}/samples.csv"]) == 0


@pytest.mark.parametrize(("value", "console"), [(6, "booted"), (5, "booted later")])
def test_a_second_build_that_differs_is_called_a_fault_and_accepting_it_is_not_suggested(build, capsys, value, console):
    first = build("first", "a,x,m,1,5\n")
    assert main([first, "--second-build", build("same", "a,x,m,1,5\n")]) == 0
    assert main([first, "--second-build", build("second", f"a,x,m,1,{value}\n", console)]) == 1
    said = capsys.readouterr().out
    assert "second build of the same inputs differs" in said and "accept" not in said


def test_a_run_that_failed_is_refused_even_if_it_repeats(build, capsys):
    folder = build("run", "a,x,m,1,5\n", problems="failed,ping,kvm,hung\n")
    assert main([folder, "--second-build", folder]) == 1
    assert main([folder, "--expected", build("old", "a,x,m,1,6\n") + "/samples.csv"]) == 1
    said = capsys.readouterr().out
    assert "failed: ping on kvm: hung" in said and "accept" not in said

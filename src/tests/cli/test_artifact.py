"""What `tare pack` adds to an archive. checks/integration/test_pack.py reruns a real one."""

import shlex
from pathlib import Path

import pytest

from tare_cli.backend import artifact
from tare_model.errors import UsageError
from tare_model.journal_file import read_journal


def sample(raw):
    return {"type": "sample", "case": "native", "benchmark": "cpu", "round": 1, "values": {"rate": 1}, "raw": raw}


def test_only_files_that_the_journal_names_are_taken_and_no_link_is_followed(plan, record, tmp_path):
    named = ["raw/real.txt", "raw/link.txt", "raw/gone.txt", "../secret", "notes"]
    folder = record(plan().request, *(sample(raw) | {"round": n} for n, raw in enumerate(named, 1)))
    (folder / "raw").mkdir()
    for path in (tmp_path / "secret", folder / "notes", folder / "raw/real.txt", folder / "raw/stray.txt"):
        path.write_text("text")
    (folder / "raw/link.txt").symlink_to(tmp_path / "secret")
    assert list(artifact.list_record(folder, read_journal(folder))) == ["result/journal.jsonl", "result/raw/real.txt"]


@pytest.mark.parametrize(("arguments", "said"), [(["--command=true"], "private"), ([], "no values")])
def test_a_run_that_others_cannot_check_is_refused(plan, record, arguments, said):
    folder = record(plan(*arguments).request)
    with pytest.raises(UsageError, match=said):
        artifact.require_packable(folder, read_journal(folder))


def test_the_citation_has_the_given_authors_and_no_others(plan, record):
    header = read_journal(record(plan().request)).header
    assert 'authors:\n  - name: "anonymous"\nabstract' in artifact.write_citation(header, [], None)
    citation = artifact.write_citation(header, ["Fämily, Given", "A: group"], 'Is "it" #slow?')
    assert 'title: "Is \\"it\\" #slow?"\n' in citation
    assert '  - family-names: "Fämily"\n    given-names: "Given"\n  - name: "A: group"\nabstract' in citation
    citation = artifact.write_citation(header, ["Family, Given, Jr.", "Group,"], None)
    assert '    given-names: "Given"\n    name-suffix: "Jr."\n  - name: "Group"\nabstract' in citation


def test_the_instructions_give_a_command_that_runs_without_the_first_users_device(plan, record, monkeypatch):
    monkeypatch.setenv("TARE_SOURCE", str(Path(__file__).parents[3]))
    folder = record(plan("guests", "--partition=/dev/mine").request)
    page = artifact.write_instructions(read_journal(folder).header, "abc")
    assert "/dev/mine" not in page and "may not be the very one" in page
    (command,) = (line for line in page.splitlines() if "--like" in line)
    arguments = shlex.split(command.replace("tare-archive/result", str(folder)).replace("DEVICE", "/dev/theirs"))[3:]
    assert plan(*arguments).request.engine_options.partition == "/dev/theirs"

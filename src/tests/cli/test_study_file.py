from pathlib import Path

import pytest

from tare_cli.request.build import build_plan
from tare_cli.request.study_file import read_study_file
from tare_cli.request.target import Target
from tare_model.catalog import Catalog
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.machine import Machine
from tare_model.study import Paper

QUICK = {"seconds": 2, "time": 2, "files": 8, "grow": "files", "pause": "0.5", "mode": "--fast", "megabytes": 1}
WORK = {
    "metrics": {},
    "parameters": ["time", "files", "pause", "mode"],
    "scales": {"quick": QUICK, "paper": QUICK | {"time": 0}},
}
BASE = {"benchmarks": ["a++"], "platforms": ["native"], "scale": "quick", "rounds": 4, "margin": 3, "paper": None}
STUDIES = {
    "quick": BASE | {"atPaperScale": {}},
    "old": BASE | {"paper": {"figures": []}, "atPaperScale": {"rounds": 20, "parameters": {"a++": {"files": 16}}}},
}
CATALOG = Catalog.from_json(
    {
        "hosts": {"h": {"arch": "", "machine": ""}},
        "engines": {},
        "studies": STUDIES,
        "benchmarks": {"h": {"a++": WORK, "other": WORK}},
    }
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **flags):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return build_plan(Flags(study=str(tmp_path / "mine.toml"), **flags), Target(CATALOG, Machine())).request

    return write_and_read


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_sets_the_request_however_it_was_saved(read, encoding, newline):
    lines = ['benchmarks = ["a++"]', "rounds = 7", '[parameters."a++"]', "pause = 1"]
    found = read(newline.join(lines), encoding)
    assert (found.study, found.stop.rounds, found.parameters) == ("mine", 7, {"a++": {"seconds": 4, "pause": 1}})


def test_a_flag_outranks_the_file_which_outranks_its_base(read):
    based = 'based_on = "old"\nscale = "paper"\n'
    assert (read(based).stop.rounds, read(based).parameters["a++"]["files"], read(based).paper) == (20, 16, Paper())
    assert read(based + "rounds = 3").stop.rounds == 3
    assert read(based + "rounds = 3", rounds=2).stop.rounds == 2
    assert read(based + 'parameters."a++".files = 1').parameters["a++"]["files"] == 1


def test_a_longer_run_gets_a_longer_limit_and_a_set_size_is_not_calibrated(read):
    found = read('benchmarks = ["a++"]\nparameters."a++" = {time = 600, files = 4}')
    scale = found.scale_benchmarks(CATALOG.benchmarks["h"])[0].parameters
    assert (scale["seconds"], scale["files"], "grow" in scale) == (600, 4, False)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("round = 3", "Did you mean 'rounds'.*Known: .*platforms"),
        ('rounds = "3"', "rounds must be a whole number, and is '3'"),
        ("rounds = 0", "rounds must be above 0"),
        ("margin = nan", "margin must be above 0"),
        ('scale = "big"', "unknown scale 'big'.*Known: paper, quick, smoke"),
        ('platforms = "native"', "platforms must be a list"),
        ('platforms = ["nativ"]', "Did you mean 'native'"),
        ('based_on = "olde"', "Did you mean 'old'"),
        ("[parameters.a++]", "needs quotes"),
        ("[parameters]\ntime = 1", "time must be in a benchmark's table"),
        ("[parameters.other]\ntime = 1", "other, which is not among its benchmarks"),
        ('[parameters."a++"]\nrounds = 1', "rounds must come before"),
        ('[parameters."a++"]\nmode = 1', "unknown parameter 'mode'.*Known: files, pause, seconds, time"),
        ('[parameters."a++"]\nmegabytes = 1', "unknown parameter 'megabytes'"),
        ('[parameters."a++"]\ntime = 1.5', "time must be a whole number"),
        ('[parameters."a++"]\ntime = -1', "time must be 0 or more"),
        ('[parameters."a++"]\ntime = 0', "time must be above 0"),
        ('[parameters."a++"]\nfiles = 0', "files must be above 0"),
        ('[parameters."a++"]\npause = inf', "pause must be above 0 and below"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(read, text, said):
    with pytest.raises(UsageError, match=rf"mine\.toml: .*{said}"):
        read('benchmarks = ["a++"]\n' + text)


def test_an_empty_file_is_no_study(read):
    with pytest.raises(UsageError, match="it needs benchmarks"):
        read("")


def test_a_file_sets_the_sizes_of_guests_and_the_margin(read):
    request = read('benchmarks = ["other"]\nguest_cpus = 2\ndom0_cpus = 1\nmargin = 1.5')
    assert (
        request.benchmarks,
        request.engine_options.guest_cpus,
        request.engine_options.dom0_cpus,
        request.stop.margin,
    ) == (["other"], 2, 1, 1.5)


@pytest.mark.parametrize(
    "table",
    [
        '[service]\ncommand = "serve"\nport = 80\n{}\n[load]\ncommand = "ask"',
        '[application]\n{}\ncontainers.a = {{ command = "a", ready = "a" }}',
    ],
    ids=["service", "application"],
)
def test_the_recorded_text_finds_the_same_files_from_a_result_folder(tmp_path, monkeypatch, table):
    (project := tmp_path / 'my "pröject"').mkdir()
    (project / "app.tar").touch()
    (project / "mine.toml").write_text(table.format('image = "app.tar"\nmount = ["."]\nworkdir = "www"'))
    monkeypatch.chdir(tmp_path)
    first = read_study_file(Path(project.name, "mine.toml"), CATALOG, "h")
    (tmp_path / "repeat.toml").write_text(first.text)
    monkeypatch.chdir("/")
    again = read_study_file(tmp_path / "repeat.toml", CATALOG, "h")
    found = again.workload.image, again.workload.mounts, again.workload.workdir
    assert found == (project / "app.tar", [project], project / "www") and again.text == first.text


def test_paths_cannot_count_from_a_relative_folder(read):
    with pytest.raises(UsageError, match="paths_from must begin with /"):
        read('benchmarks = ["a++"]\npaths_from = ".."')

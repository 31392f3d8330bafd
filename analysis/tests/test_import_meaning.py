"""Tables whose rows and columns are not all runs and platforms. Each is read as it was meant, or refused."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_import import workbook

from tare_analysis.importer.conversion import convert_table
from tare_analysis.results import tabulate
from tare_analysis.summary import list_rows
from tare_model.errors import TareError
from tare_model.journal_file import decode_journals

TABLES = Path(__file__).with_name("tables")
RUNS = ["41.2,44.0", "41.0,44.3", "41.5,44.1"]
VALUES = {"native": [41.2, 41.0, 41.5], "docker": [44.0, 44.3, 44.1]}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def import_table(content, **options):
        if not isinstance(path := content, Path):
            path = tmp_path_factory.getbasetemp() / "table"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        lines = map(json.loads, convert_table(path, **options).splitlines())
        return tabulate(decode_journals(enumerate(lines, 1))[0])

    return import_table


def values_of(results):
    assert len(results.metrics()) == 1
    return {platform: list(values.values()) for (platform, _, _), values in results.series.items()}


def percentages_of(results, platform="docker"):
    return {row.benchmark: round(row.relative) for row in list_rows(results) if row.platform == platform}


def numbered(heading, *more):
    return "\n".join([f"{heading},native,docker", *(f"{number},{run}" for number, run in enumerate(RUNS, 1)), *more])


def beside(heading, *cells):
    rows = zip(["native,docker", *RUNS], [heading, *cells], strict=True)
    return "\n".join(f"{run},{cell}" for run, cell in rows)


def before(heading, *cells):
    return "\n".join(
        ",".join([*line.split(",")[2:], *line.split(",")[:2]]) for line in beside(heading, *cells).split("\n")
    )


SUMMED_UP = {
    "in German and English": TABLES / "wide-summary-rows.csv",
    "under rounds": numbered("round", "Mean,41.23,44.13", "Min,41.0,44.0", "Max,41.5,44.3"),
    "in an unknown language": numbered("próba", "Średnia,41.23,44.13", "Odchylenie,0.25,0.15"),
    "with no label": numbered("run", ",41.2,44.1", ",123.7,132.4"),
    "with no column for labels": "\n".join(["native,docker", *RUNS, "41.2,44.1", "0.25,0.15"]),
    "a mean with more digits": "\n".join(["native,docker", *RUNS, "41.233,44.133"]),
    "labelled at the right": beside("", "", "", "") + "\n41.2,44.1,average",
    "above the runs": numbered("run").replace("\n", "\nAverage,41.2,44.1\n", 1),
    "under dates": before("Tag", "2026-03-01", "2026-03-02", "2026-03-03") + "\nGemiddelde,41.2,44.1",
    "under days": before("day", "Mon", "Tue", "Wed") + "\nTotal,123.7,132.4",
    "under runs with names": before("", "run 1", "run 2", "run 3") + "\nσ,0.25,0.15",  # noqa: RUF001
    "with decimal commas": numbered("Lauf", "Gesamt,123.7,132.4").replace(",", ";").replace(".", ","),
    "in a workbook": workbook([["native", "docker"], *zip(*VALUES.values(), strict=True), [123.7 / 3, 132.4 / 3]]),
}


@pytest.mark.parametrize("name", SUMMED_UP)
def test_rows_that_sum_up_the_runs_are_left_out_and_named(read, name):
    results = read(SUMMED_UP[name])
    assert values_of(results) == VALUES and "sum up others were left out: " in " ".join(results.header.imported.notes)


def test_the_repeats_of_a_test_that_is_called_sum_all_stay(read):
    assert values_of(read("test,native,docker" + "\nsum,8,10" * 4)) == {"native": [8] * 4, "docker": [10] * 4}


def test_a_run_that_is_the_mean_of_those_before_it_by_chance_stays(read):
    assert values_of(read("\n".join(["native,docker", *RUNS, "41.2,44.1"])))["native"] == [41.2, 41.0, 41.5, 41.2]
    assert len(values_of(read(numbered("run", "4,123.7,132.4")))["native"]) == 4


@pytest.mark.parametrize(
    "content",
    [
        TABLES / "wide-extra-column.csv",
        beside("temp", 41.5, 42.5, 44),
        beside("Temperature (°C)", 41.5, 42.5, 44),
        beside("overhead %", 6.8, 8.0, 6.3),
        beside("docker/native", 1.07, 1.08, 1.06),
        beside("docker_sd", 0.3, 0.2, 0.4),
        beside("exit", 0, 0, 0),
        beside("Bemerkung", "cold", "warm", "warm"),
        beside("who", "A", "B", "C"),
        before("Stichtag", "1.3.2026", "2.3.2026", "3.3.2026"),
        "note,run,native,docker\n,1,41.2,44.0\nmax fan,2,41.0,44.3\n,3,41.5,44.1",
        before("date", "2026-03-01", "", "2026-03-02"),
        before("seed", 77, 12, 99),
        before("", "run 1", "run 2", "run 3"),
        before("test", 1, 2, 3),
    ],
    ids=lambda content: str(content).partition("\n")[0][-30:],
)
def test_a_column_that_only_describes_the_runs_is_no_platform_and_splits_nothing(read, content):
    assert values_of(read(content)) == VALUES


@pytest.mark.parametrize("heading", ["box", "kvm+docker", "kvm 4 threads", "docker (rootless)", "Über-VM"])
def test_any_other_column_of_like_values_is_a_platform(read, heading):
    assert values_of(read(beside(heading, 50.5, 51, 52))) == VALUES | {heading: [50.5, 51, 52]}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (beside("Kerne", 4, 4, 4), "'Kerne' may not be a platform: its values are all the same"),
        (beside("Kerne", 40, 41, 44).replace("41.0", "41.1"), "'Kerne' may not be a platform: it has only whole"),
        (beside("Last", 0.5, 0.7, 0.6), "'Last' may not be a platform: its values are of another size"),
        (
            beside("Wärme", 41.5, 42.5, 44).replace("native", "native (s)"),
            "'Wärme' may not be a platform: it has no unit",
        ),
        (beside("Platz (MB)", 41.5, 42.5, 44).replace("native", "native (s)"), r"'Platz \(MB\)' is not like"),
        (beside("cpu_temp", 41.5, 42.5, 44), "'cpu_temp' may not be a platform: its heading has the word cpu"),
        (beside("docker version", 20.1, 20.1, 24.1), "its heading has the word version"),
        (beside("Anteil", 106.8, 108.0, 106.3), "'Anteil' may not be a platform: it follows from native and docker"),
    ],
    ids=range(8),
)
def test_a_column_in_doubt_is_asked_about_and_the_flag_answers(read, content, said):
    with pytest.raises(TareError, match=f"{said}.*--platforms"):
        read(content)
    assert values_of(read(content, platforms="Docker"))["docker"] == VALUES["docker"]


def test_the_flag_also_makes_a_platform_of_a_column_in_doubt(read):
    assert values_of(read(beside("slow", 900, 900, 900), platforms="docker,slow"))["slow"] == [900] * 3


@pytest.mark.parametrize(
    "content",
    [
        TABLES / "wide-units-temp.csv",
        "native\uff08s\uff09,docker\uff08ms\uff09\n1.2,1300",
        "native_s,docker_ms\n1.2,1300",
        "native [ms],docker [s]\n1200,1.3",
        "native (min),docker (s)\n0.02,1.3",
        "native (GB/s),docker (MB/s)\n1,923",
    ],
    ids=range(6),
)
def test_columns_in_different_units_are_given_in_the_references(read, content):
    results = read(content)
    assert percentages_of(results) == {"table": 92} and results.request.platforms == ["native", "docker"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TABLES / "wide-test-column.csv", {"build": 94, "lint": 87, "unit": 80, "docs": 99}),
        ("Aufgabe,native,docker\nbauen,8,10\nprüfen,9,10", {"bauen": 80, "prüfen": 90}),
        (",native,docker\nsum,8,10\nmax,9,10\nsort,7,10", {"sum": 80, "max": 90, "sort": 70}),
        ("native,docker,Test name\n8,10,a\n9,10,b", {"a": 80, "b": 90}),
        ("no,was,native,docker\n1,a,8,10\n2,b,90,100", {"a": 80, "b": 90}),
        ("test,run,native,docker\na,1,8,10\n,2,8,10\n,mean,8,10\nb,1,9,10\n,2,9,10", {"a": 80, "b": 90}),
        ("test,native,docker\na,8,10\nb,90,100\nc,7,10\nTotal,105,120", {"a": 80, "b": 90, "c": 70}),
        ("Nr,Aufgabe,native,docker\n1,a,8,10\n2,b,9,10", {"a": 80, "b": 90}),
        ("run,Art,native,docker\n1,a,8,10\n2,a,8,10\n3,b,9,10", {"a": 80, "b": 90}),
        ("suite,test,native,docker\nx,a,8,10\ny,a,9,10", {"x a": 80, "y a": 90}),
        ("threads,native,docker\n1,8,10\n2,9,10", {"threads=1": 80, "threads=2": 90}),
        ("threads,native,docker\n1,8,10\n2,9,10\nmax,7,10", {"threads=1": 80, "threads=2": 90, "threads=max": 70}),
        ("n,native,docker\n1000,8,10\n9000,90,100", {"n=1000": 80, "n=9000": 90}),
        ("benchmark,round,size,native,docker\na,1,4k,8,10\na,1,1M,9,10", {"a 4k": 80, "a 1M": 90}),
    ],
    ids=range(14),
)
def test_rows_of_different_tests_are_benchmarks_of_their_own(read, content, expected):
    assert percentages_of(read(content, unit="s")) == expected


def test_a_tests_name_may_give_its_unit_and_so_its_direction(read):
    results = read("test,native,docker\nbuild (s),8,10\ncopy (MB/s),10,9")
    assert percentages_of(results) == {"build (s)": 80, "copy (MB/s)": 90} and not results.header.imported.guessed


def test_each_row_of_phoronix_is_a_benchmark_with_its_own_direction(read):
    text = (TABLES / "phoronix.csv").read_text()
    results = read(text)
    assert list(percentages_of(results).values()) == [67, 67, 68, 66, 66, 68, 80]
    assert set(zip(results.samples.unit, results.samples.better, strict=True)) == {("sec", "lower"), ("MB/s", "higher")}
    more = '"Memory (MB)",LIB,50,100\n"Memory (MB)",LIB,60,100\n"Conforms ()",,PASS,PASS\n"Score (Points)",HIB,,5\n'
    longer = read(text.replace("\n\n ,,", "\nOpenGL,,4.6,4.5\n\n ,,").replace("native", "4c") + more, baseline="4c")
    assert [row.relative for row in list_rows(longer)[15:18:2]] == pytest.approx([50, 60])
    assert len(longer.metrics()) == 10
    with pytest.raises(TareError, match="row 14, 'native': better is 'hb'"):
        read(text.replace("HIB", "HB"))


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        (numbered("run", "warm-up,60,70", "x,1,2"), {}, r"not in row 5 \('warm-up'\), row 6 \('x'\)"),
        (numbered("run", "lint,,", "1,32.0,32.3"), {}, r"row 5 \('lint'\) seems to begin another test"),
        (before("date", "1.3.26", "2.3.26", "3.3.26") + "\ncount,3,3", {}, r"not in row 5 \('count'\)"),
        (numbered("run", "1,2.0,2.3", "2,2.1,2.2"), {}, "numbered twice over"),
        ("native,docker (ms)\n1.2,1300", {}, r"'docker \(ms\)' has a unit, and 'native' has none"),
        ("native,docker\n1.2,1300 ms", {}, "'1300 ms' is not a number"),
        ("run,native,docker\nmean,1,2", {}, "none of its rows"),
        (numbered("run"), {"platforms": "dokcer"}, "no column 'dokcer'"),
        (TABLES / "gate-old.csv", {"platforms": "docker"}, "--platforms names columns"),
    ],
    ids=range(9),
)
def test_what_is_ambiguous_is_refused_with_its_cause(read, content, options, said):
    with pytest.raises(TareError, match=said):
        read(content, **options)


CELLS = st.sampled_from(["", "0", "1", "2", "3.5", "-1", "1e999", "mean", "a", "LIB", "run 1", "b (s)"])
HEADINGS = st.sampled_from(["", "run", "round", "test", "n", "docker", "box (ms)", "threads", "temp", "unit", "x"])


@given(st.lists(HEADINGS, min_size=3, max_size=3), st.lists(st.lists(CELLS, max_size=4), max_size=6))
def test_any_table_gives_values_or_a_cause(read, names, rows):
    try:
        assert read("\n".join(map(",".join, [[*names[:2], "native", names[2]], *rows]))).series
    except TareError as error:
        assert "table: " in str(error)


@pytest.mark.parametrize(
    ("heading", "good", "bad"), [("status", "ok", "FAILED"), ("Exit code", "0", "137"), ("success", "true", "false")]
)
def test_a_run_that_the_table_itself_calls_failed_is_refused(read, heading, good, bad):
    assert values_of(read(beside(heading, good, good, good), platforms="native,docker")) == VALUES
    long = f"platform,benchmark,metric,round,value,{heading}\nnative,app,time,1,10,{good}\ndocker,app,time,1,1,{bad}"
    for table in (long, beside(heading, good, bad, good)):
        with pytest.raises(TareError, match=f"row 3 is of a run that failed: its {heading.lower()} is '{bad}'"):
            read(table)


@pytest.mark.parametrize(("metric", "unit"), [("errors", "1/s"), ("rate", "errors/s"), ("failed_requests", "")])
def test_more_failures_are_never_guessed_to_be_better(read, metric, unit):
    rows = [f"{platform},app,{metric},1,{value},{unit}" for platform, value in (("native", 5), ("docker", 10))]
    assert percentages_of(read("\n".join(["platform,benchmark,metric,round,value,unit", *rows]))) == {"app": 50}

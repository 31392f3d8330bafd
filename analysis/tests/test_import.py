import io
import json
import zipfile

import journals
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tare_analysis.importer import decimals, sheets
from tare_analysis.importer.conversion import convert_table
from tare_model.errors import TareError

HEADER = "platform,benchmark,metric,round,value"
CLEAN = f"""{HEADER},unit
native,ping,rtt,1,1050.5,µs
native,ping,rtt,2,998,µs
box,ping,rtt,1,2000.25,µs
box,ping,rtt,2,1.125,µs
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def samples(content, **options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return journals.read(
            [json.loads(line) for line in convert_table(tmp_path / "table", **options).splitlines()]
        ).samples

    return samples


def workbook(*sheets_rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets_rows:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def column(*values, delimiter=";"):
    rows = [HEADER.split(","), *(["native", "b", "m", str(number), value] for number, value in enumerate(values))]
    return "\n".join(delimiter.join(row) for row in rows)


CELLS = [[float(cell) if cell[0].isdigit() else cell for cell in line.split(",")] for line in CLEAN.splitlines()]
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands": GERMAN.replace("1050", "1.050").replace("2000", "2\u202f000"),
    "quoted thousands": CLEAN.replace("1050.5", '"1,050.5"'),
    "tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title and empty rows": "sep=;\nLab results, March;;\n\n" + GERMAN.replace("\n", "\n;;;;;\n\n"),
    "letter case": CLEAN.replace(HEADER, HEADER.upper())
    .replace("native", "Native")
    .replace("box,ping,rtt,2", "BOX,Ping,RTT,2"),
    "full width": CLEAN.replace("998", "\uff19\uff19\uff18").replace("box,ping,rtt,2", "\uff42ox.,ping,rtt,2"),
    "spaces": CLEAN.replace(",", " , "),
    "joined": CLEAN.replace("box", f"{HEADER},unit\nbox", 1),
    "xlsx": workbook([["notes"]], [["A title"], [], *CELLS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_samples_however_it_was_saved(read, name):
    assert read(SAVED[name]).to_numpy().tolist() == [
        ["imported", platform, "ping", "rtt", "µs", "lower", number, value, platform]
        for platform, number, value in (
            ("native", 1, 1050.5),
            ("native", 2, 998),
            ("box", 1, 2000.25),
            ("box", 2, 1.125),
        )
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace("998", "0"), "a time or a throughput is zero or negative in row 3"),
        ("Title\n\n" + CLEAN.replace("998", "-4"), "zero or negative in row 5"),
        (CLEAN.replace("998", ""), "row 3: the value is missing"),
        (CLEAN.replace("998", "10²"), "row 3: the value '10²' is not a number"),
        (CLEAN.replace("998", "1e999"), "row 3: .* too large"),
        (CLEAN.replace("rtt,2,998", "rtt,1,998"), "row 3: it is a duplicate of row 2"),
        (CLEAN.replace("rtt,2,998", "rtt,2.5,998"), "row 3: the round '2.5'"),
        (CLEAN.replace("998,µs", "998,ms"), "row 3: unit is 'ms', but 'µs' in row 2"),
        (CLEAN.replace("µs", "MB/s", 1).replace("µs", "Mb/s"), "row 3: unit is 'Mb/s'"),
        (CLEAN.replace("unit", "better"), "row 2: better is"),
        (CLEAN.replace("box", "", 1), "row 4: the platform is missing"),
        (column("12,5", delimiter=","), "row 2: it has more cells"),
        (column("987", "1,234"), "row 3: the value '1,234' could be 1.234 or 1234"),
        (column("1.5", "1,5", "1.234"), "row 4: .* --decimal"),
        (column('"1,234"', delimiter=","), "row 2: .* --decimal"),
        (CLEAN.encode("cp1252"), "line 2 is not utf-8 text.* --encoding cp1252"),
        (CLEAN.encode("utf-16"), "line 1 is not utf-8 text.* --encoding utf-16"),
        (column("1").encode("utf-16-le"), "null bytes.* --encoding utf-16"),
        (CLEAN.replace("round", "run"), "no column round"),
        (CLEAN.replace("unit", "Value"), "two columns called value"),
        (CLEAN.replace("native", "bare"), "only bare, box.* --baseline"),
        (HEADER + "".join(f"\np{number},b,m,1,1" for number in range(201)), "over 200 platforms"),
        (HEADER, "no rows"),
        ("", "empty"),
        (workbook(CELLS, CELLS), "--sheet"),
        (workbook(CELLS)[:900], "not a sound xlsx"),
        (workbook([CELLS[0], ["native", "b", "m", 1, True]]), "row 2: the value 'True' is not a number"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) or "\n" in value else value,
)
def test_a_fault_is_named(read, content, said):
    with pytest.raises(TareError, match=said):
        read(content)


def test_all_faulty_rows_are_named_at_once(read):
    with pytest.raises(TareError, match=r"(?s)row 2:.*row 21:.*and 5 more"):
        read(column(*["x"] * 25))


def test_zero_and_below_are_values_of_a_count_and_of_anything_in_tares_own_table(read):
    assert list(read(column("0", "-4", "2")).value) == [0, -4, 2]
    assert list(read("round,native,box\n1,0,5\n2,0,0\n3,0,7", platforms="box").value) == [0, 0, 0, 5, 0, 7]
    own = read(CLEAN).assign(value=[0, 0, -4, 2])
    assert read(own.to_csv(index=False)).value.tolist() == [0, 0, -4, 2]
    with pytest.raises(TareError, match="zero or negative in row 2"):
        read(column("0", "2"), unit="s")


def test_options_settle_what_the_file_does_not(read):
    assert list(read(column("987", "1,234"), decimal="point").value) == [987, 1234]
    assert list(read(column("987", "1,234"), decimal="comma").value) == [987, 1.234]
    bare = read(CLEAN.replace("native", "Bare").encode("cp1252"), encoding="cp1252", baseline="bare")
    assert bare.equals(read(CLEAN).replace("native", "Bare"))
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").equals(read(CLEAN))
    assert len(read(workbook(CELLS, CELLS[:2]), sheet="Sheet2")) == 1


@pytest.mark.parametrize(
    ("unit", "better"),
    [
        ("ms", "lower"),
        ("Seconds", "lower"),
        ("ns/op", "lower"),
        ("MB/s", "higher"),
        ("1/s", "higher"),
        ("m/s", "higher"),
    ],
)
def test_only_a_unit_of_time_makes_lower_better(read, unit, better):
    assert set(read(CLEAN.replace("µs", unit)).better) == {better}


@given(st.floats(1e-9, 1e12), st.sampled_from(["{!r}", "{:,.2f}", "{:.4e}"]))
def test_a_number_reads_the_same_with_either_mark(value, form):
    text = form.format(value)
    expected = float(text.replace(",", ""))
    assert decimals.readings(text)["."] == decimals.readings(text.translate(str.maketrans(".,", ",.")))[","] == expected


@given(st.text(',;"\n\t.0123456789nativbm -', max_size=60))
def test_any_text_gives_rows_or_a_cause(text):
    try:
        assert sheets.read_sheet(f"{HEADER}\n{text}".encode(), None, None, sheets.Wanted()).rows
    except TareError as error:
        assert "row" in str(error)


def test_too_much_is_refused_before_it_is_read(read):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes((sheets.MOST_UNPACKED_MIB << 20) + 1))
    for content, said in (
        (bytes(33 << 20), "32 MiB"),
        ("x\n" * 300_000, "250,000 rows"),
        (packed.getvalue(), "unpacked"),
    ):
        with pytest.raises(TareError, match=said):
            read(content)

"""A table or figure will be read without its report, so it carries its own labels."""

import re

import pytest
from journals import fail, page, run, usage

from tare_analysis.report.figures.drawing import BLUE, GREEN, ORANGE, YELLOW, Label, Line
from tare_analysis.report.write import write_report

LABELLED = {
    "scale": "smoke",
    "benchmark": {"standIn": "Relic", "scales": {"smoke": {}}},
    "engines": {"vm": {"emulated": True}},
    "more": lambda *_: usage() | {"distributions": {"rate": [[1, 2]]}},
}


def test_every_export_has_the_scale_the_emulation_and_the_stand_ins_that_it_shows(tmp_path):
    write_report([page(run({"native": 100, "vm": 9, "box": 80, "vm+box": 7}, **LABELLED))], tmp_path)
    exports = [path for pattern in ("tables/*", "figures/*.svg") for path in tmp_path.glob(pattern)]
    assert {path.suffix for path in exports} == {".md", ".tex", ".svg"} and len(exports) > 20
    for path in exports:
        text = " ".join(re.sub("<[^>]*>", " ", path.read_text()).split())
        assert "smoke scale" in text and "not hardware performance: vm, vm+box" in text, path.name
        assert "stand-in for Relic" in text or not re.search(r"\bwork\b", text) or path.stem == "trust", path.name


def test_an_export_names_the_engines_that_were_not_stock():
    first, *rest = run({"native": 100, "box": 80})
    launch = {"type": "launch", "round": 1, "case": "box", "facts": {}, "seconds": 1, "without": ["cgroups"]}
    report = page([first, launch, *rest])
    for text in [*(table.markdown() for table in report.tables()), *(each.text() for each in report.drawings())]:
        assert "Not stock on this machine: box." in text


@pytest.mark.parametrize("name", ["box", "容器"])
def test_a_pdf_embeds_a_font_that_publishers_accept_and_repeats_to_the_byte(tmp_path, name):
    for folder in "ab":
        write_report([page(run({"native": 100, name: 80}))], tmp_path / folder)
    first, second = ((tmp_path / folder / "figures/overview.pdf").read_bytes() for folder in "ab")
    assert first == second and b"/FontFile2" in first and b"/Type3" not in first


def test_the_overview_has_the_references_value_and_no_column_that_a_paper_would_drop():
    entries = run({"native": 2000, "native:control": 2000, "box": 1600, "vm": 1000}, noise=0)
    overview = page(fail(entries, "vm", range(1, 7))).tables()[0]
    assert overview.headings == ["Metric", "native", "box", "vm"]
    assert overview.rows == [["work rate", "2,000/s", "+25% (+25 to +25%)", "failed"]]
    assert "Rounds that failed are left out, on vm." in overview.latex()


def test_every_exported_figure_has_a_title_and_an_axis_and_names_the_colours_that_it_uses():
    drawings = page(run({"native": 100, "box": 80}, more=LABELLED["more"])).drawings()
    assert [drawing.name.split()[0] for drawing in drawings] == ["relative", "latency", "usage", "usage", "overview"]
    for drawing in drawings:
        labels = [shape for shape in drawing.shapes if isinstance(shape, Label) and shape.text]
        lines = [shape for shape in drawing.shapes if isinstance(shape, Line)]
        key = {line.colour for line in lines if line.points[0][1] < 0}
        assert drawing.top < labels[0].y < 0 and sum(label.anchor == 0.5 for label in labels) >= 3
        assert key >= {line.colour for line in lines} & {ORANGE, BLUE, GREEN, YELLOW}, drawing.name

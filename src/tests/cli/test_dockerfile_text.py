"""What Tare reads in a Dockerfile before it builds."""

import pytest

from tare_cli.workload.dockerfile import Dockerfile, replace_bases, require_buildable
from tare_model.errors import UsageError


def test_only_base_images_are_looked_for():
    lines = {
        "ARG TAG=1": None,
        'ARG NAME="tools"': None,
        "from --platform=linux/amd64 ${NAME}:$TAG as Build": "from --platform=linux/amd64 <tools:2> as Build",
        "RUN echo select x \\": None,
        "  from table": None,
        "FROM build": None,
        "FROM scratch": None,
        "FROM debian AS debian": "FROM <debian> AS debian",
    }
    text = replace_bases("\n".join(lines), {"TAG": "2"}, lambda name: f"<{name}>")
    assert text.splitlines() == [new or old for old, new in lines.items()]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"FROM a\nRUN <<EOF\nmake\nEOF\n", "here-document"),
        (b"services: {}\n", "no Dockerfile"),
        ("FROM a\n".encode("utf-16"), "UTF-8"),
        (b"#" * (2 << 20), "over 1 MiB"),
        (None, "not a file"),
    ],
    ids=range(5),
)
def test_the_plan_refuses_what_cannot_be_built(plan, tmp_path, data, message):
    if data:
        (tmp_path / "Dockerfile").write_bytes(data)
    with pytest.raises(UsageError, match=message):
        plan("--dockerfile", tmp_path)


def test_no_step_runs_for_another_architecture(tmp_path):
    (tmp_path / "Dockerfile").write_text("FROM a\nCOPY . .\n")
    require_buildable(Dockerfile.at(tmp_path), "riscv64")
    (tmp_path / "Dockerfile").write_text("FROM a\nRUN echo $((1<<n))\n")
    with pytest.raises(UsageError, match="cannot run programs for riscv64"):
        require_buildable(Dockerfile.at(tmp_path), "riscv64")


def test_a_study_file_names_it_from_its_own_folder(plan, study, tmp_path):
    (tmp_path / "Dockerfile").write_text("FROM a\n")
    planned = plan(study('dockerfile = "Dockerfile"\nimage = "app:1"'))
    assert [each.image for each in planned.unpinned_workloads.values()] == ["app:1", Dockerfile.at(tmp_path)]

"""Known answers for `tare explain`. It must name the true cause first, and advise a remedy that it has seen to work."""

import resource

import pytest

from harness import journal, needs_root, slow, table, tare
from image_builder import busybox_layer, docker_archive, tar
from slow_reports import BY_CPU_TIME, REPORTS, Report

pytestmark = needs_root
IN_CI = ["closing every descriptor"]


def keep_usual_file_limit():
    """A login shell has this one. An engine's daemon raises its own."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


def explain(report, folder):
    """Return the row of causes.csv for the cause that is named first, or None."""
    options = [f"--platforms={report.platform}", *report.options, f"--out={folder}/out"]
    if report.command:
        options.append(f"--command={report.command}")
    if report.command and report.files is not None:
        (folder / "image.tar").write_bytes(docker_archive([busybox_layer(), tar(report.files)], {"Env": ["PATH=/bin"]}))
        options.append(f"--image={folder}/image.tar")
    for name, data in report.project.items():
        (path := folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    options += [f"--mount={folder}/project", f"--workdir={folder}/project"] if report.project else []
    (folder / "said").write_text(tare("explain", *options, preexec_fn=keep_usual_file_limit).stdout)
    remedied = [name for each in journal(folder / "out", "remedies")[-1]["remedies"] for name in each["mechanisms"]]
    rows = [
        row for row in table(folder / "out/causes.csv") if row["verdict"] == "cause" and row["mechanism"] in remedied
    ]
    return max(rows, key=lambda row: float(row["gain"]), default=None)


@pytest.mark.parametrize("name", [name if name in IN_CI else pytest.param(name, marks=slow) for name in REPORTS])
def test_the_true_cause_is_named_first(name, tmp_path):
    first = explain(REPORTS[name], tmp_path)
    assert first and first["mechanism"] == REPORTS[name].cause, (tmp_path / "said").read_text()
    assert first["remedy"].startswith("To "), (tmp_path / "said").read_text()


@slow
def test_the_remedy_for_a_build_names_the_projects_folder(tmp_path):
    script = b"TIMEFORMAT=sys=%S; time { mkdir out; (cd out; seq 3000 | xargs touch); rm -r out; }"
    build = Report("", "storage", "bash build.sh", files=None, project={"build.sh": script}, options=BY_CPU_TIME)
    first = explain(build, tmp_path)
    assert first and first["mechanism"] == "storage" and f":{tmp_path}/project`" in first["remedy"]

"""An image is built from a Dockerfile, with no engine of the user's."""

from pathlib import Path

import pytest

from harness import CHECKOUT, call, needs_root, slow
from image_builder import busybox_layer, docker_archive
from probe_image import outputs
from registry import Registry, without_engines

pytestmark = needs_root
ONCE = ["--rounds=1", "--schedule=launches"]
DOCKERFILE = """\
ARG BASE={base}
FROM $BASE AS builder
COPY . /source
RUN ls -A /source >/listing && cat /source/version >>/listing && chown app /listing
FROM {base}
COPY --from=builder --chown=1000 /listing /app/
WORKDIR /app
USER app
CMD cat listing; stat -c %u listing; id -u
"""


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with Registry(tmp_path_factory.mktemp("registry")).serving() as registry:
        registry.push(docker_archive([busybox_layer()], {}), "base:1")
        yield f"{registry.host}/base:1"


@pytest.fixture
def project(tmp_path, base):
    (folder := tmp_path / "my project").mkdir()
    # As an editor on Windows saves it.
    (folder / "Dockerfile").write_text(DOCKERFILE.format(base=base), encoding="utf-8-sig", newline="\r\n")
    (folder / ".dockerignore").write_text(".*\nDockerfile\n")
    (folder / "version").write_text("old\n")
    return folder


def run(project, *options, status=0):
    command = [CHECKOUT / "tare", "run", *options, *ONCE, "--out", project.with_name("out")]
    return call(*command, cwd=project, env=without_engines(project.parent), status=status)


def test_stages_arguments_and_ignored_files_are_as_in_docker(project):
    run(project, "--dockerfile=Dockerfile", "--platforms=native")
    assert outputs(project.with_name("out")) == {"native": ["version", "old", "1000", "1000"]}
    assert [each.name[:9] for each in (project.parent / "state/tare/workloads").iterdir()] == ["workload-"]
    assert not Path("/run/user/1/libpod").exists()


@slow
def test_each_revision_builds_its_own_image(project):
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    call(*git, "init")
    for text in ("old", "new"):
        (project / "version").write_text(f"{text}\n")
        call(*git, "add", ".")
        call(*git, "commit", "-m", text)
    run(project, "--dockerfile=.", "--revisions=HEAD~,HEAD", "--label=old", "--label=new", "--platforms=docker")
    expected = {f"docker/{text}": ["version", text, "1000", "1000"] for text in ("old", "new")}
    assert outputs(project.with_name("out")) == expected


@slow
def test_a_step_that_fails_shows_its_output_and_leaves_no_files(project, base):
    (project / "Dockerfile").write_text(f"FROM {base}\nRUN echo no compiler$((1 + 1)); false\n")
    said = run(project, "--dockerfile=Dockerfile", "--platforms=native", status=2).stderr
    assert "no compiler2" in said and "Dockerfile: it did not build" in said
    assert not list((project.parent / "state/tare/workloads").iterdir())

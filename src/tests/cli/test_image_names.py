"""What --image takes for a file, and what for the name of an image."""

import shutil
from pathlib import Path

import pytest

from tare_cli.workload.named_images import ImageName, read_image
from tare_model.errors import UsageError

DIGEST = f"sha256:{'a' * 64}"
# Nix's sandbox may have no /bin/sh.
SHELL = shutil.which("sh")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A working folder, with no engine on the PATH."""
    (tmp_path / "build.d").mkdir()
    (tmp_path / "saved:1").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("text", ["ap.tar", "app:1.tar.gz", "./app", "/app", "../app", "build.d/app", "saved:1", "App"])
def test_these_are_files(text, tmp_path):
    assert read_image(text, tmp_path) == tmp_path / text


@pytest.mark.parametrize(
    ("text", "repository"),
    [
        ("redis:7.2-alpine", "docker.io/redis"),
        ("me/app:1", "docker.io/me/app"),
        (f"ghcr.io/me/app:1@{DIGEST}", "ghcr.io/me/app"),
        ("docker://localhost:5000/app", "localhost:5000/app"),
    ],
)
def test_these_are_names(text, repository, tmp_path):
    assert read_image(text, tmp_path).repository == repository


def test_what_may_be_a_mistyped_file_is_sent_nowhere(plan):
    with pytest.raises(UsageError, match=r"out/app is neither a file nor a local image.* as in out/app:latest"):
        plan("--image=out/app")
    with pytest.raises(UsageError, match=r"ap\.tar is not a file"):
        plan("--image=ap.tar")


def test_a_local_image_needs_no_tag_if_it_is_for_the_measured_machine(plan, tmp_path):
    (tmp_path / "podman").write_text(f'#!{SHELL}\necho "${{4#for-}} 12ab"\n')
    (tmp_path / "podman").chmod(0o755)
    assert plan("--image=for-amd64").request.variation.workload_flags == ["--image=for-amd64"]
    with pytest.raises(UsageError, match="podman has it only for arm64"):
        plan("--image=for-arm64")


@pytest.mark.parametrize("text", ['image = "app:1"', '[service]\nimage = "app:1"\nport = 1\n[load]\ncommand = "true"'])
def test_a_study_file_takes_a_name(plan, study, text):
    image = plan(study(text)).unpinned_workloads[""].image
    assert image == ImageName("app:1") and not isinstance(image, Path)

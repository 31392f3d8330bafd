"""Which of the machine's folders --from-machine gives a workload."""

from dataclasses import replace
from pathlib import Path

import pytest

from tare_cli.request.build import build_plan
from tare_cli.workload.machine_root import read_npm_registries
from tare_cli.workload.toolchain import find_toolchain
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.obstacles import folders_obstacle


@pytest.fixture
def find(tmp_path):
    def in_home(*entries, copied=(), **variables):
        for entry in entries:
            (tmp_path / entry).mkdir(parents=True, exist_ok=True)
        variables |= {"HOME": str(tmp_path), "PATH": ":".join([".", *(str(tmp_path / each) for each in entries)])}
        folders = find_toolchain(variables, [tmp_path / each for each in copied]).folders
        # Nix's sandbox has no /usr.
        assert (Path("/usr") in folders) == Path("/usr").exists() and not any(map(tmp_path.is_relative_to, folders))
        return [str(each.relative_to(tmp_path)) for each in folders if each.is_relative_to(tmp_path)]

    return in_home


def test_a_toolchain_comes_whole_and_the_rest_of_the_home_stays_out(find, tmp_path):
    for name in (".rustup", ".ssh", ".local/share/keyrings"):
        (tmp_path / name).mkdir(parents=True)
    entries = ["", "bin", ".local/bin", ".pyenv/shims", ".nvm/versions/node/v20/bin", "conda/envs/a/bin"]
    assert find(*entries) == [".local/bin", ".nvm", ".pyenv", ".rustup", "bin", "conda/envs/a"]


def test_a_copied_environment_brings_the_python_that_it_links_to(find, tmp_path):
    for folder in ("project/.venv/bin", ".local/share/uv/3.12/bin"):
        (tmp_path / folder).mkdir(parents=True)
    (python := tmp_path / ".local/share/uv/3.12/bin/python").touch(mode=0o755)
    (tmp_path / "project/.venv/bin/python").symlink_to(python)
    assert find("project/.venv/bin", copied=["project"]) == [".local/share/uv/3.12"]


def test_no_folder_of_the_machine_hides_the_copy_of_a_project(find, tmp_path):
    for folder in ("go/src/mine", "go/src/other", "go/pkg/mod"):
        (tmp_path / folder).mkdir(parents=True)
    assert find("go/bin", "go/src/mine/bin", copied=["go/src/mine"]) == ["go/bin", "go/pkg", "go/src/other"]


def test_only_a_toolchains_variables_are_passed_on(tmp_path):
    given = {"HOME": str(tmp_path), "PATH": "/bin", "GOFLAGS": "-mod=vendor", "GITHUB_TOKEN": "secret"}
    environment = find_toolchain(given, []).environment
    assert environment["GOFLAGS"] == "-mod=vendor" and "secret" not in environment.values()


def test_npm_gets_its_registries_and_no_token(tmp_path):
    (tmp_path / ".npmrc").write_text("registry=https://a/\n//a/:_authToken=secret\n@me:registry = https://b/\n")
    assert list(read_npm_registries(tmp_path).values()) == [b"registry=https://a/\n@me:registry = https://b/"]


def test_the_flags_have_keys_and_are_repeated(plan, study, record, tmp_path):
    (tmp_path / "src").mkdir()
    first = plan(study('command = "make"\nfrom_machine = true\nbind = ["src"]')).request
    assert first.workload.binds == [str(tmp_path / "src")] and first.workload.machine_folders
    again = plan("--like", record(first), "--command=make test").request
    assert (again.workload.binds, again.workload.machine_folders) == (
        first.workload.binds,
        first.workload.machine_folders,
    )


def test_a_platform_that_cannot_mount_them_is_not_fetched(plan):
    planned = plan("--command=make", "--from-machine", "--platforms=kvm")
    assert planned.target.platforms_to_fetch(planned.request) == ["native"]
    assert "programs" in folders_obstacle([planned.target.catalog.engines["kvm"]], planned.request).cause


def test_another_machine_is_refused(plan):
    target = plan().target
    target = replace(target, machine=replace(target.machine, destination="board"))
    with pytest.raises(UsageError, match="cannot go with --ssh"):
        build_plan(Flags(command=["make"], from_machine=True), target)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from-machine"], "--from-machine needs --command"),
        (["--from-machine", "--command=make", "--with=gcc"], "takes no image and no --with"),
        (["--command=make", "--bind=/tmp/a:b"], "cannot be a bind mount"),
    ],
)
def test_what_cannot_work_is_refused(plan, options, message):
    with pytest.raises(UsageError, match=message):
        plan(*options)

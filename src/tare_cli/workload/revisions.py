"""Takes the files of a Git repository at a revision. The repository itself is only read."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from tare_model.errors import UsageError
from tare_model.flags import Flags

# Git's mode for a submodule.
SUBMODULE = "160000"


def run_git(folder: Path, *arguments: str, index: Path | None = None) -> str:
    command = ["git", "--no-optional-locks", "-C", str(folder), "-c", "core.hooksPath=/dev/null", *arguments]
    # A hook that starts Tare has variables that name its own repository and index.
    hooks_own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
    environment = {name: value for name, value in os.environ.items() if name not in hooks_own}
    environment |= {"GIT_INDEX_FILE": str(index)} if index else {}
    try:
        done = subprocess.run(command, capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        raise UsageError("--revisions needs git, which this machine lacks") from None
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(f"--revisions cannot read {folder}: {reason}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def find_repository(folder: Path) -> Path:
    return Path(run_git(folder, "rev-parse", "--show-toplevel"))


def find_commit(repository: Path, revision: str) -> str:
    try:
        return run_git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except UsageError:
        is_shallow = run_git(repository, "rev-parse", "--is-shallow-repository") == "true"
        hint = ". It is a shallow clone, so `git fetch --unshallow` may bring it" if is_shallow else ""
        hint = ". Put a comma between two, as in main,HEAD" if ".." in revision else hint
        raise UsageError(f"{repository} has no revision {revision!r:.80}{hint}") from None


def name_revisions(revisions: list[str]) -> list[str]:
    names = [
        re.sub(r"[/=]", "-", each[:12] if re.fullmatch(r"[0-9a-f]{40,}", each) else each[-50:]) for each in revisions
    ]
    return [
        f"{name}-{names[: place + 1].count(name)}" if name in names[:place] else name
        for place, name in enumerate(names)
    ]


def resolve_revisions(flags: Flags) -> Flags:
    """Return flags that name commits, and so mean the same when a branch has moved."""
    if not (flags.revisions and flags.workdir and (flags.command or flags.image_count)):
        return flags
    repository = find_repository(flags.workdir)
    commits = [find_commit(repository, revision) for revision in flags.revisions]
    labels = name_revisions(flags.revisions) if flags.revisions[1:] else []
    return replace(flags, revisions=commits, label=flags.label or labels)


def warn_of_edits(repository: Path) -> None:
    if run_git(repository, "status", "--porcelain", "--untracked-files=no"):
        print(f"tare: {repository} has changes that are not committed, and no revision has them", file=sys.stderr)


def check_out(repository: Path, commit: str, folder: Path, index: Path) -> None:
    """`git archive` would leave out what is marked export-ignore, which often is the tests."""
    folder.mkdir(exist_ok=True)
    whole = ["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", f"--work-tree={folder}"]
    run_git(repository, *whole, "read-tree", commit, index=index)
    run_git(repository, *whole, "checkout-index", "--all", index=index)
    index.unlink()
    entries = run_git(repository, "ls-tree", "-rz", commit)
    for inner, path in re.findall(rf"(?:^|\0){SUBMODULE} commit (\w+)\t([^\0]+)", entries):
        if not (repository / path / ".git").exists():
            raise UsageError(f"the submodule {path} is not checked out. `git submodule update --init` does that")
        check_out(repository / path, find_commit(repository / path, inner), folder / path, index)


def export_commit(repository: Path, commit: str, folder: Path) -> None:
    """Every file gets the commit's time, so that one commit always gives the same layer."""
    check_out(repository, commit, folder, folder.with_suffix(".index"))
    seconds = int(run_git(repository, "log", "-1", "--no-show-signature", "--format=%ct", commit))
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, (seconds, seconds), follow_symlinks=False)

"""The two ends of a sandbox in a managed VM. The connection and the namespaces are left out."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from tare_model.machine import Privilege
from tare_model.manifest import Manifest
from tare_runner.remote import ends
from tare_runner.sandbox import ssh
from tare_runner.sandbox.channel import Channel
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import Workspace


def test_the_vm_undoes_what_an_engine_left_there_under_the_near_ends_name(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (left := tmp_path / "profiles-of-tare-near").mkdir()
    engine = {"kind": "container", "run": ["box"], "undo": ["rmdir", f"{tmp_path}/profiles-of-$run"]}
    manifest = Manifest.from_json({"benchmarks": {}, "engines": {"box": engine}})
    sent: list[str] = []
    monkeypatch.setattr(ssh, "reach_agent", lambda command, _: sent.extend(command))
    Sandbox(manifest, Workspace(tmp_path / "tare-near"), Privilege.ROOT, remote=["lab"]).open()

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(signal, "signal", lambda *_: signal.SIG_DFL)
    with open(os.devnull) as ended:
        channel = Channel(ended.fileno(), ended.fileno())
        monkeypatch.setattr(Sandbox, "open", lambda _: contextlib.nullcontext(channel))
        ends.lend_sandbox(manifest, ends.SandboxOrder(str(tmp_path), None, False), sent[sent.index("lab") + 1 :])
    assert not left.exists()

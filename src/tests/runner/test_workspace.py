"""A run's scratch space, on a real disk."""

import pytest

from tare_runner.sandbox.workspace import new_workspace, registry


@pytest.mark.parametrize(("rm", "is_state_left"), [("rm", False), ("false", True)])
def test_emptying_in_the_background_undoes_first_and_leaves_nothing(tmp_path, monkeypatch, rm, is_state_left):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (scratch := tmp_path / "scratch").mkdir()
    with new_workspace(scratch) as workspace:
        nested = workspace.nested("p1")
        (nested.state / "credentials").write_text("for the cluster")
        nested.undo_with(["cp", str(nested.state / "credentials"), str(tmp_path / "used")])
        with workspace.emptying([rm]):
            assert (tmp_path / "used").exists()
        assert (nested.state / "credentials").exists() == is_state_left
    assert (tmp_path / "used").read_text() == "for the cluster"
    assert not any(scratch.iterdir()) and not any(registry().iterdir())

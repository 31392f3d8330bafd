import os
import signal

from tare_cli import temporary


def test_a_killed_commands_folder_is_swept_and_a_living_ones_is_not(tmp_path):
    if not (pid := os.fork()):
        with temporary.folder(tmp_path) as folder:
            (folder / "large").write_text("data")
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(pid, 0)
    (left,) = tmp_path.iterdir()
    with temporary.folder(tmp_path) as folder:
        temporary.sweep(tmp_path)
        assert list(tmp_path.iterdir()) == [folder] != [left]
    assert list(tmp_path.iterdir()) == []

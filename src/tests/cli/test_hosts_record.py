"""hosts.json, and the folders of a run on several machines."""

import json

import pytest

from tare_cli.ssh.campaign import name_folders
from tare_cli.ssh.record import HostEntry, RunOrder, attach
from tare_model.errors import TareError


@pytest.fixture
def host(plan, tmp_path):
    order = RunOrder(request=plan().request, scratch="/var/tmp", revision="", guests={"kvm": 512}, shown="out")
    entry = HostEntry(destination="board.invalid", config=None, job="1a", folder=".", order=order)
    with attach(tmp_path, [entry]):
        return entry


def test_a_later_command_reads_what_the_first_wrote_and_only_one_is_attached(host, tmp_path):
    with attach(tmp_path) as record:
        assert record.hosts == [host]
        with pytest.raises(TareError, match="another command is attached"), attach(tmp_path):
            pass


@pytest.mark.parametrize(
    ("change", "said"), [({"warp": 9}, "Update Tare"), ({"stop": {"rounds": "x"}}, r"damaged.*rounds")]
)
def test_a_record_that_cannot_be_followed_is_refused(host, tmp_path, change, said):
    record = json.loads((tmp_path / "hosts.json").read_text())
    record["hosts"][0]["order"]["request"] |= change
    (tmp_path / "hosts.json").write_text(json.dumps(record))
    with pytest.raises(TareError, match=said), attach(tmp_path):
        pass


@pytest.mark.parametrize(
    ("destinations", "names"),
    [
        (["pi@one"], ["."]),
        (["pi@one", "ssh://two:22"], ["one", "two-22"]),
        (["a@one", "b@one"], ["a-one", "b-one"]),
        (["tables", "two"], ["1-tables", "2-two"]),
    ],
)
def test_each_machine_gets_a_folder_of_its_own(destinations, names):
    assert name_folders(destinations) == names

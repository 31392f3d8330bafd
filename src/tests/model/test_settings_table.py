from dataclasses import fields

from fake_machine import make_request
from tare_model.flags import Flags
from tare_model.other_machines import Peer
from tare_model.request import PART_OF_OPTION, Request
from tare_model.serialization import decode, encode
from tare_model.settings import SETTINGS, arguments_to_repeat, describe_settings


def test_each_flag_has_one_row_and_each_row_has_a_field():
    names = {field.name for field in fields(Flags)} - {"study", "explain", "targets", "find"}
    assert sorted(setting.name for setting in SETTINGS) == sorted(names)


def test_every_option_of_a_run_is_recorded_and_so_can_be_repeated():
    # These come from a study or from other flags.
    derived = {"named_platforms", "workload_flags", "least_rounds", "margin", "in_step", "ends_early"}
    derived.add("without_neighbour")
    assert PART_OF_OPTION.keys() - derived <= {setting.name for setting in SETTINGS if setting.is_recorded}


def test_a_request_is_written_as_flags_and_in_words():
    request = make_request(tune=["governor", "turbo", "numa"], cool_down=55.0, peer=Peer(destination="pi@peer"))
    assert {"--tune", "--tune-except=smt,swap", "--cool-down=55.0", "--peer=pi@peer", "--platforms=native,box"} < set(
        arguments_to_repeat(request)
    )
    words = describe_settings(request, only_provenance=True)
    assert (words["cool-down"], words["era"], words["context"]) == ("55 °C", "debian-12", "none")
    assert "seed" not in words and decode(Request, encode(request)) == request

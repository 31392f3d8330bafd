import pytest

from tare_analysis.report.engine_versions import shorten_version


@pytest.mark.parametrize(
    ("debian", "own"),
    [("20.10.24+dfsg1-1+deb12u1+b3", "20.10.24"), ("1:7.2+dfsg-7", "7.2"), ("0.0~20240729.0-4+b7", "20240729.0")],
)
def test_a_version_is_named_as_its_makers_name_it(debian, own):
    assert shorten_version(debian) == own

import shutil
import tempfile
from pathlib import Path

import pytest

# Begun last, one of these would leave the other CPU idle for minutes.
LONGEST = [
    "test_xen.py",
    "test_benchmarks.py",
    "test_remote.py",
    "test_guests.py",
    "test_interruptions.py",
    "test_workloads.py",
]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: LONGEST.index(item.path.name) if item.path.name in LONGEST else len(LONGEST))


@pytest.fixture
def scratch():
    """A folder on a disk, which /tmp may not be."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    yield folder
    shutil.rmtree(folder)

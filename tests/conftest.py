import shutil
import tempfile
from pathlib import Path

import pytest


@pytest.fixture
def scratch():
    """A folder on a disk, which /tmp may not be."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    yield folder
    shutil.rmtree(folder)

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real scans, with ornaments/, repeats/, inks/ and formats/ in it."""
    folder = os.environ.get("OAKGALL_TEST_DATA")
    if not folder:
        pytest.skip("needs real scans: set OAKGALL_TEST_DATA to their folder")
    return Path(folder)

import os
from pathlib import Path

import pytest


@pytest.fixture
def data():
    """The folder of real footage, catalogues and sensor readings."""
    if not os.environ.get("LDV_DATA"):
        pytest.skip("LDV_DATA is not set")
    return Path(os.environ["LDV_DATA"])

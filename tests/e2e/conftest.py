import os
from pathlib import Path

import pytest

from chromium import start_chromium


@pytest.fixture
def data():
    """The folder of real footage, catalogues and sensor readings."""
    if not os.environ.get("LDV_DATA"):
        pytest.skip("LDV_DATA is not set")
    return Path(os.environ["LDV_DATA"])


@pytest.fixture(scope="session")
def driver():
    started = start_chromium()
    yield started
    started.quit()


@pytest.fixture
def browser(driver):
    """Selenium's driver of a headless Chromium. An error in a page's script fails the test."""
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": 1400, "height": 1000, "deviceScaleFactor": 1, "mobile": False})
    yield driver
    driver.get("about:blank")
    assert [entry for entry in driver.get_log("browser")
            if entry["level"] == "SEVERE" and entry["source"] != "network"] == []

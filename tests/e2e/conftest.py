import os
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

import launch
from chromium import start_chromium

PATIENCE = 20
SANITIZER_SLOWDOWN = 5


def slowdown() -> float:
    """How many threads want each processor at this moment, and at least 1."""
    runnable = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
    load = max(1, (runnable - 1) / len(os.sched_getaffinity(0)))
    return load * (SANITIZER_SLOWDOWN if launch.SANITIZED else 1)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    """Fails a test that hangs, at the line where it waits. Its clock slows as the machine does."""
    mark = item.get_closest_marker("patience")
    patience = mark.args[0] if mark else PATIENCE
    spent = 0.0

    def tick(*_: object) -> None:
        nonlocal spent
        spent += 1 / slowdown()
        if spent > patience:
            spent = 0  # Its cleaning up may hang too.
            pytest.fail(f"it is still waiting after {patience} s")

    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture
def data():
    """The folder of real footage, catalogues and sensor readings."""
    if not os.environ.get("LDV_DATA"):
        pytest.skip("LDV_DATA is not set")
    return Path(os.environ["LDV_DATA"])


@pytest.fixture(scope="session")
def stills(tmp_path_factory):
    """Simulated pictures of one road, clear and jammed."""
    folder = tmp_path_factory.mktemp("stills")
    for scene, density, period in [("clear", 0.1, 30), ("jam", 0.95, 41)]:
        launch.output(f"ldvroadsrc density={density} num-buffers=150"
                      f" ! video/x-raw,width=320,height=240,framerate=1/{period} ! jpegenc"
                      f" ! multifilesink location={folder}/{scene}-%03d.jpg")
    return {scene: [path.read_bytes() for path in sorted(folder.glob(f"{scene}-*"))]
            for scene in ("clear", "jam")}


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

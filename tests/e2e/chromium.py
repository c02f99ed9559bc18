"""Starts a headless Chromium that can reach nothing but loopback."""

import os
import shutil
from typing import Any


def start_chromium() -> Any:
    from selenium import webdriver  # Slow to import, and few tests need it.

    options: Any = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It does not start as root otherwise.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # With the driver named, Selenium does not try to download one.
    driver = shutil.which("chromedriver")
    assert driver, "chromedriver is missing: run scripts/install-packages test"
    return webdriver.Chrome(options=options, service=webdriver.chrome.service.Service(driver))

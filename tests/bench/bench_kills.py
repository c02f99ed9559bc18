"""ldv watch is killed at 100 random moments, and each receiver must get each alert in order.

It is the test of tests/e2e/test_service.py, with more kills than the tests have time for.
"""

import os
import subprocess
import sys

from measure import ROOT

LONG = True


def run() -> None:
    subprocess.run([sys.executable, "-m", "pytest", "-qs", ROOT / "tests/e2e/test_service.py",
                    "-k", "killed"], env=os.environ | {"LDV_KILLS": "100"}, check=True)

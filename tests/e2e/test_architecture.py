"""docs/architecture.md is true, and its check notices when it is not."""

import shutil
import subprocess
import sys
from pathlib import Path

import launch
import pytest


def check(root: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, launch.ROOT / "tests/architecture.py", root],
                          capture_output=True, text=True)


def test_the_graph_is_that_of_the_includes() -> None:
    result = check(launch.ROOT)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("file, old, new, complaint", [
    ("lib/channel/a.h", "", '#include "vision/a.h"', "channel/a.h includes vision/"),
    ("lib/core/a.cpp", "", '#include "elements/base/a.h"', "core/a.cpp includes elements/"),
    ("lib/view/a.cpp", "", "#include <gst/gst.h>", "includes GStreamer"),
    ("lib/extra/a.h", "", "", "extra is in only one"),
    ("lib/view/extra/a.h", "", "", "does not name lib/view/extra/"),
    ("docs/architecture.md", "view --> core", "view --> core & format", "cycle through view"),
    ("docs/architecture.md", "store --> format", "store --> format & http", "no #include does")])
def test_a_departure_is_found(tmp_path: Path, file: str, old: str, new: str,
                              complaint: str) -> None:
    for folder in ("lib", "docs"):
        shutil.copytree(launch.ROOT / folder, tmp_path / folder)
    path = tmp_path / file
    path.parent.mkdir(exist_ok=True)
    path.write_text(path.read_text().replace(old, new) if old else new)
    result = check(tmp_path)
    assert result.returncode == 1 and complaint in result.stderr

"""Fails if the score gets worse on real cameras.

The built-in scores were fitted to these cameras, so these floors only guard against a drop. The
figures for cameras that were left out come from scripts/bench accuracy.
"""

import collections

import launch
import pytest

pytestmark = [pytest.mark.patience(120),
              pytest.mark.skipif(launch.SANITIZED, reason="the values are the same without it")]


def levels(folder):
    """Counts by label and level, and each file's outcome."""
    rows = launch.json_lines([launch.BUILD / "tools/ldv", "cameras", "evaluate", folder,
                              folder / "labels.csv", "--json", "--sheet", ""])
    counts = collections.defaultdict(collections.Counter)
    for row in rows:
        counts[row["label"]][row["level"]] += 1
    return counts, {f"{row['camera']}/{row['file']}": row for row in rows}


def test_city_stills(data):
    counts, rows = levels(data / "city-stills")
    jams, clear = counts["high"], counts["low"]
    assert jams["high"] >= 0.89 * jams.total()
    assert clear["high"] <= 0.008 * clear.total()
    assert clear["high"] + clear["medium"] <= 0.04 * clear.total()
    assert sum(row["status"] == "ok" for row in rows.values()) >= 0.96 * len(rows)
    # A new light, a wet road, headlights, a few vehicles close by, and parked cars.
    for still in ("NYC-QueensboroUpper/2001-01-07_12-00-24", "NCDOT-MLK.b/2026-02-15_04-18-00",
                  "NYC-FDR23/2001-01-07_12-01-00", "NYC-FDR23/2001-01-09_12-02-12",
                  "NYCstreet-SandsAdams/2001-01-01_12-01-12"):
        assert rows[f"{still}.jpg"]["level"] == "low", still


def test_world_clips(data):
    counts, rows = levels(data / "world-clips")
    assert counts["high"]["high"] >= 6 and counts["high"]["low"] == 0
    assert counts["low"]["high"] == 0 and counts["low"]["medium"] <= 2
    assert {row["status"] for row in rows.values()} == {"ok"}
    for clip, level in (("a13_0831-1651", "high"), ("it-solbiate373_south", "low"),
                        ("us-forest-curve", "low"), ("it-pescara", "low")):
        assert rows[f"{clip}/{clip}.mp4"]["level"] == level, clip

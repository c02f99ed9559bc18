"""ldvbaseline on a week of Los Angeles: slowdowns that are found, and rush hours taken for them."""

import csv
import json
import random
import tempfile
from collections.abc import Callable

from measure import data_folder, launch_command, measure, print_table

START = 1330588800  # Thursday 1 March 2012, 00:00 in Los Angeles.
STEP = 300
HOUR = 3600 // STEP
LAST_DAY = 6 * 24 * HOUR
RUSH_HOURS = [LAST_DAY + row for first, last in [(7, 10), (16, 19)]
              for row in range(first * HOUR, last * HOUR)]
FREE_FLOW = 70  # Miles an hour.
SLOW = 0.35  # The value from which ldvcongestion's level is medium.

Week = list[list[float]]  # By detector.


def congestion(speed: float) -> float:
    return round(1 - speed / FREE_FLOW, 4)


def alerted(week: Week, field: str, above: float) -> Callable[[int, int], bool]:
    """Whether a detector has an alert open at a row."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as table:
        csv.writer(table).writerows(
            [["time", *(f"d{detector}" for detector in range(len(week)))],
             *([START + row * STEP, *map(congestion, speeds)]
               for row, speeds in enumerate(zip(*week)))])
        table.flush()
        lines = measure(launch_command(
            f"filesrc location={table.name} ! ldvparse layout=wide"
            " ! ldvbaseline timezone=America/Los_Angeles ! ldvwindow tau=600"
            f" ! ldvf1 op=current field={field} ! ldvalert above={above} clear-below={above}"
            " for=600 clear-for=0 ! ldvenc ! fdsink")).output.splitlines()
    states = [[False] * len(speeds) for speeds in week]
    for alert in map(json.loads, lines):
        own, row = states[int(alert["source"][1:])], (alert["time"] - START) // STEP
        own[row:] = [alert["state"] == "raised"] * (len(own) - row)
    return lambda detector, row: states[detector][row]


def share(outcomes: list[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f} % of {len(outcomes):,}"


def run() -> None:
    with open(data_folder() / "sensors/los-angeles-speed.csv") as table:
        week = [[float(speed) for speed in column[1:]] for column in zip(*csv.reader(table))]
    dice = random.Random(1)
    starts = [LAST_DAY + dice.randrange(6 * HOUR, 20 * HOUR) for _ in week]
    hours = [range(start, start + HOUR) for start in starts]
    slowed = [[speed / 2 if row in hour else speed for row, speed in enumerate(speeds)]
              for speeds, hour in zip(week, hours)]
    rush = [(detector, row) for detector in range(len(week)) for row in RUSH_HOURS]
    slow = [(detector, row) for detector, row in rush if congestion(week[detector][row]) > SLOW]

    rows = []
    for field, above in [("excess", 0.2), ("excess", 0.3), ("value", SLOW)]:
        injected, ordinary = alerted(slowed, field, above), alerted(week, field, above)
        rows.append([f"{field} over {above}",
                     share([any(injected(detector, row) for row in hour)
                            for detector, hour in enumerate(hours)]),
                     share([ordinary(*place) for place in rush]),
                     share([ordinary(*place) for place in slow])])
    print_table(["Alert after 10 minutes of", "Slowdowns found", "Rush-hour readings in alert",
                 "Slow ones among them"], rows)

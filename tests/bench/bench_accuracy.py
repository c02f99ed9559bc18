"""The congestion score on every labelled set, with models that did not see the camera."""

import accuracy_levels
import accuracy_stills
import accuracy_video
from accuracy_table import Row
from measure import data_folder, output_folder, print_table

LONG = True


def cells(row: Row) -> list[str]:
    met = row.measured <= row.target if row.at_most else row.measured >= row.target
    return [row.name, row.measure, f"{row.measured:.3g}",
            f"{'at most' if row.at_most else 'at least'} {row.target:g}", "" if met else "MISSED"]


def run() -> None:
    data = data_folder()
    folder = output_folder("accuracy")
    accuracy_levels.train_left_out(folder)
    accuracy_levels.report(folder)
    rows = accuracy_stills.rows(data, folder) + accuracy_video.rows(data, folder)
    print_table(["Set", "Measure", "Result", "Target", ""], [cells(row) for row in rows])
    print(f"The worst mistakes are drawn in {folder}")

"""The congestion score on every labelled set, through the real elements."""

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
    sheets = output_folder("accuracy")
    rows = accuracy_stills.rows(data, sheets) + accuracy_video.rows(data, sheets)
    print_table(["Set", "Measure", "Result", "Target", ""], [cells(row) for row in rows])
    print(f"The worst mistakes are drawn in {sheets}")

"""Carriageways, counts, speeds and stopped vehicles, on real clips and on the simulator."""

import traffic_counts
import traffic_stops
import traffic_ways
from measure import data_folder, output_folder

LONG = True


def run() -> None:
    data = data_folder()
    traffic_ways.report(data, output_folder("traffic"))
    traffic_counts.report(data)
    traffic_stops.report(data, output_folder("traffic"))

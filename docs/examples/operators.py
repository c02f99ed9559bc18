"""Operators and a client in Python: python3 operators.py READINGS.csv

Each source's value is the range of its readings, and the view keeps those above the mean.
"""

import json
import sys
from statistics import mean

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402


def value_range(_f1: Gst.Element, _source: str, samples: GLib.Variant) -> float:
    values: list[float] = [value for _time, value in samples.unpack()]
    return max(values) - min(values)


def above_the_mean(_f2: Gst.Element, _group: str, rows: GLib.Variant) -> GLib.Variant:
    values: dict[str, float] = rows.unpack()
    limit = mean(values.values())
    return GLib.Variant("a{sd}", {source: v for source, v in values.items() if v > limit})


def show(_sink: Gst.Element, line: str) -> None:
    notification = json.loads(line)
    print(notification["time"], [row["source"] for row in notification["rows"]])


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "filesrc name=file ! ldvparse ! ldvwindow ! ldvf1 name=f1 op=signal"
        " ! ldvf2 name=f2 op=signal ! ldvnotifysink name=sink full=true location=/dev/null")
    pipeline.get_by_name("file").set_property("location", sys.argv[1])
    pipeline.get_by_name("f1").connect("apply", value_range)
    pipeline.get_by_name("f2").connect("apply", above_the_mean)
    pipeline.get_by_name("sink").connect("changed", show)

    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    main()

"""Pushes readings, and gets the ranking and the alerts back as structures."""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PIPELINE = """ldvappsrc name=in is-live=false ! ldvwindow ! ldvf1 op=current ! tee name=t
    t. ! queue ! ldvf2 op=top:1 ! ldvnotifysink post-messages=true location=/dev/null
    t. ! queue ! ldvalert above=30 for=60 post-messages=true ! fakesink"""


def main() -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    source = pipeline.get_by_name("in")
    pipeline.set_state(Gst.State.PLAYING)
    for name, time, value in [("porch", 0, 21.5), ("attic", 30, 35), ("attic", 70, 35),
                              ("porch", 100, 22)]:
        reading = Gst.Structure.new_empty("reading")
        reading.set_value("source", name)
        reading.set_value("time", time)
        reading.set_value("value", value)
        source.emit("push-reading", reading)
    source.emit("end-of-stream")

    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
    while True:
        message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
        if message.type != Gst.MessageType.ELEMENT:
            break
        fields = message.get_structure()
        if fields.has_name("ldv-view"):
            _, rows = fields.get_array("set")
            for row in map(rows.get_nth, range(rows.n_values)):
                print(f"warmest: {row.get_value('source')}, {row.get_value('value'):g}")
        elif fields.has_name("ldv-alert"):
            state, name, since = map(fields.get_value, ["state", "source", "since"])
            print(f"{state}: {name}, since {since:g} s")
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error().gerror.message)


if __name__ == "__main__":
    main()

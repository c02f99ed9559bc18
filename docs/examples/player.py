"""Plays a video, and prints the level that each frame carries whenever it changes.

Usage: python3 player.py FILE
"""

import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def main(file: str) -> None:
    Gst.init(None)
    sensor = Gst.parse_launch("ldvcongestion")
    shown = None

    def on_frame(_pad: Any, probe: Any) -> Any:
        nonlocal shown
        frame = probe.get_buffer()
        fields = frame.get_custom_meta("LdvCongestionMeta").get_structure()
        state = fields.get_string("level") or fields.get_string("status")
        if state != shown:
            print(f"{frame.pts / Gst.SECOND:.1f} s: {state}")
            shown = state
        return Gst.PadProbeReturn.OK

    sensor.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, on_frame)
    player = Gst.ElementFactory.make("playbin")
    player.set_property("uri", Gst.filename_to_uri(file))
    player.set_property("video-filter", sensor)
    player.set_state(Gst.State.PLAYING)
    end = player.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE,
                                              Gst.MessageType.EOS | Gst.MessageType.ERROR)
    player.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(end.parse_error().gerror.message)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

"""Keeps a clip of each jam, from ten seconds before it began until it has cleared.

Usage: python3 recorder.py FILE|URI   (writes jam-1.mkv and so on; Ctrl-C ends a stream)
"""

import collections
import signal
import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

LEAD = 10  # Seconds.
KEPT = LEAD + 20  # An alert comes some time after its jam began.
# With no queue after the encoder, frames and messages come on one thread and in order.
PIPELINE = """uridecodebin name=camera caps=video/x-raw expose-all-streams=false ! videoconvert
    ! jpegenc name=frames ! ldvcongestion interval=2 ! ldvwindow ! ldvf1 op=current
    ! ldvalert for=10 clear-for=10 post-messages=true ! fakesink"""


class Clip:
    def __init__(self, file: str, caps: Any, start: int) -> None:
        print(file, flush=True)
        self.start = start
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in format=time block=true ! matroskamux ! filesink location={file}")
        self.source = self.pipeline.get_by_name("in")
        self.source.set_property("caps", caps)
        self.pipeline.set_state(Gst.State.PLAYING)

    def add(self, time: int, jpeg: bytes) -> None:
        frame = Gst.Buffer.new_wrapped(jpeg)
        frame.pts = time - self.start
        self.source.emit("push-buffer", frame)

    def close(self) -> None:
        self.source.emit("end-of-stream")
        play_out(self.pipeline)


class Recorder:
    def __init__(self, pipeline: Any) -> None:
        self.recent: collections.deque[tuple[int, bytes]] = collections.deque()
        self.origin = 0.0  # The readings' time at running time 0.
        self.clip: Clip | None = None
        self.clips = 0
        self.pad = pipeline.get_by_name("frames").get_static_pad("src")
        self.pad.add_probe(Gst.PadProbeType.BUFFER, self.on_frame)
        pipeline.get_bus().enable_sync_message_emission()
        pipeline.get_bus().connect("sync-message::element", self.on_message)

    def on_frame(self, pad: Any, probe: Any) -> Any:
        frame = probe.get_buffer()
        event = pad.get_sticky_event(Gst.EventType.SEGMENT, 0)
        time = event.parse_segment().to_running_time(Gst.Format.TIME, frame.pts)
        self.recent.append((time, frame.extract_dup(0, frame.get_size())))
        while self.recent[0][0] < time - KEPT * Gst.SECOND:
            self.recent.popleft()
        if self.clip:
            self.clip.add(*self.recent[-1])
        return Gst.PadProbeReturn.OK

    def on_message(self, _bus: Any, message: Any) -> None:
        fields = message.get_structure()
        if fields.has_name("ldv-congestion"):
            self.origin = fields.get_value("time") - fields.get_value("running-time") / Gst.SECOND
        elif fields.has_name("ldv-alert"):
            self.finish()
            if fields.get_value("state") == "raised":
                self.begin((fields.get_value("since") - self.origin - LEAD) * Gst.SECOND)

    def begin(self, start: float) -> None:
        frames = [frame for frame in self.recent if frame[0] >= start]
        self.clips += 1
        self.clip = Clip(f"jam-{self.clips}.mkv", self.pad.get_current_caps(), frames[0][0])
        for frame in frames:
            self.clip.add(*frame)

    def finish(self) -> None:
        if self.clip:
            self.clip.close()
        self.clip = None


def play_out(pipeline: Any) -> None:
    wanted = Gst.MessageType.EOS | Gst.MessageType.ERROR
    while not (end := pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 5, wanted)):
        pass  # Python runs its signal handlers here.
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        sys.exit(end.parse_error().gerror.message)


def main(place: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("camera").set_property(
        "uri", place if Gst.uri_is_valid(place) else Gst.filename_to_uri(place))
    recorder = Recorder(pipeline)
    signal.signal(signal.SIGINT, lambda *_: pipeline.send_event(Gst.Event.new_eos()))
    pipeline.set_state(Gst.State.PLAYING)
    try:
        play_out(pipeline)
    finally:
        recorder.finish()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

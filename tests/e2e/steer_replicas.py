"""An application around ldvautoscale. Its input is Linear Road, and lines such as "replicas 3"."""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)
pipeline = Gst.parse_launch(
    "appsrc name=road ! ldvparse format=linear-road"
    f" ! ldvautoscale name=scaler pipeline=ldvtoll {sys.argv[2]}"
    f" ! ldvenc ! filesink location={sys.argv[1]}")
road, scaler = pipeline.get_by_name("road"), pipeline.get_by_name("scaler")
bus = pipeline.get_bus()
pipeline.set_state(Gst.State.PLAYING)
lines = []
for line in sys.stdin.buffer:
    if not line.startswith(b"replicas"):
        lines.append(line)
    if len(lines) == 500 or line.startswith(b"replicas"):
        road.emit("push-buffer", Gst.Buffer.new_wrapped(b"".join(lines) or b"\n"))
        lines.clear()
    if line.startswith(b"replicas"):
        wanted = int(line.split()[1])
        for bound, count in [("min", 1), ("max", wanted), ("min", wanted)]:
            scaler.set_property(f"{bound}-replicas", count)
        while scaler.get_property("replicas") != wanted:
            assert not bus.timed_pop_filtered(Gst.SECOND // 100, Gst.MessageType.ERROR)
        print("done", flush=True)
road.emit("push-buffer", Gst.Buffer.new_wrapped(b"".join(lines) or b"\n"))
road.emit("end-of-stream")
end = bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
pipeline.set_state(Gst.State.NULL)
sys.exit(0 if end.type == Gst.MessageType.EOS else str(end.parse_error()))

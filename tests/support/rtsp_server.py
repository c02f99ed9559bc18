"""A real RTSP server on loopback. It prints its port, and serves until it is ended.

Usage: rtsp_server.py [PORT]
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

VIDEO = ("videotestsrc is-live=true horizontal-speed=2 {} "
         "! video/x-raw,format=I420,width=320,height=240,framerate=10/1 "
         "! openh264enc gop-size=1 ! h264parse ! rtph264pay config-interval=-1 name=pay{}")
AUDIO = "audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay0"
STREAMS = {
    "/video": VIDEO.format("", 0),
    "/locked": VIDEO.format("", 0),
    "/audio-first": AUDIO + " " + VIDEO.format("", 1),
    "/ends": VIDEO.format("num-buffers=8", 0),
    "/stalls": VIDEO.format("! identity sleep-time=3000000", 0),
}
USER, PASSWORD = "admin", "s3cr@t/p#ss%"


def token(role: str) -> GstRtspServer.RTSPToken:
    result = GstRtspServer.RTSPToken()
    result.set_string("media.factory.role", role)
    return result


def main() -> None:
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=(sys.argv + ["0"])[1])
    logins = GstRtspServer.RTSPAuth()
    logins.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
    logins.set_default_token(token("guest"))
    logins.add_digest(USER, PASSWORD, token("owner"))
    server.set_auth(logins)
    for path, launch in STREAMS.items():
        factory = GstRtspServer.RTSPMediaFactory()
        factory.set_launch(f"( {launch} )")
        factory.set_protocols(GstRtsp.RTSPLowerTrans.TCP)
        for role in ("guest", "owner"):
            allowed = role == "owner" or path != "/locked"
            factory.add_role_from_structure(Gst.Structure.new_from_string(
                f"{role}, media.factory.access=true, media.factory.construct={allowed}"))
        server.get_mount_points().add_factory(path, factory)
    server.attach(None)
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main()

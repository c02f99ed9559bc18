"""Cameras on loopback whose every byte a test decides, and a way to watch their readings."""

import contextlib
import io
import json
import random
import ssl
import subprocess
import threading
import time
from collections import defaultdict, namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageDraw

from launch import ENVIRONMENT, running

Request = namedtuple("Request", "time path headers port")
# Whatever proxy the machine uses has no business with loopback.
DIRECT = {name: value for name, value in ENVIRONMENT.items() if not name.lower().endswith("_proxy")}
WORKING = {"ok", "learning"}


def picture(number=0, kind="JPEG"):
    """One textured view, with other things on it for each number."""
    image = Image.frombytes("L", (80, 60), random.Random(0).randbytes(80 * 60)).resize((320, 240))
    chance = random.Random(number)
    for _ in range(6):
        x, y = chance.randrange(290), chance.randrange(220)
        ImageDraw.Draw(image).rectangle((x, y, x + 24, y + 14), fill=chance.choice((20, 235)))
    output = io.BytesIO()
    image.convert("RGB").save(output, kind)
    return output.getvalue()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        path = self.path.split("?")[0]
        requests = self.server.requests[path]
        requests.append(Request(time.monotonic(), self.path, self.headers, self.client_address[1]))
        self.count = len(requests)
        self.server.routes.get(path, status(404))(self)

    do_CONNECT = do_GET

    def answer(self, code, body=b"", headers=None):
        self.send_response(code)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def begin(self, content_type="image/jpeg"):
        """Starts an answer that lasts until the connection closes."""
        self.close_connection = True
        self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: {content_type}\r\n\r\n".encode())

    def log_message(self, *_):
        pass


def status(code, body=b"", headers=None):
    return lambda handler: handler.answer(code, body, headers)


def camera(handler):
    handler.answer(200, picture(handler.count))


def hang(handler):
    handler.server.closing.wait()


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a function of the handler."""

    request_queue_size = 1024

    def __init__(self, routes=None, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = routes or {}
        self.requests = defaultdict(list)
        self.closing = threading.Event()
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True,
                                              do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def write_catalog(folder, urls):
    """Replaces the file in one step."""
    draft = folder / "draft"
    draft.write_text("id,url\n" + "".join(f'{name},"{url}"\n' for name, url in urls.items()))
    return draft.replace(folder / "cameras.csv")


class Readings:
    def __init__(self, process):
        self.process = process
        self.seen = []
        self.taken = defaultdict(int)

    def of(self, source):
        return [reading for reading in self.seen if reading["source"] == source]

    def next(self, source, statuses=None):
        """The source's next reading, or its next with one of these statuses."""
        while True:
            for reading in self.of(source)[self.taken[source]:]:
                self.taken[source] += 1
                if statuses is None or reading["status"] in statuses:
                    return reading
            line = self.process.stdout.readline()
            assert line, f"the pipeline ended after {self.seen[-5:]}"
            self.seen.append(json.loads(line))


@contextlib.contextmanager
def watching(source, env=None, stderr=subprocess.DEVNULL):
    """`source` is the properties of ldvcamsrc. The defaults suit a busy machine."""
    pipeline = f"ldvcamsrc interval=0.2 timeout=100 {source} ! ldvcongestion ! ldvenc ! fdsink"
    with running(pipeline, env=DIRECT | (env or {}), stderr=stderr) as process:
        yield Readings(process)

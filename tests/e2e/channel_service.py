"""Runs ldv sql and ldv channels, and plays their brokers and feeders."""

import contextlib
import json
import re
import socket
import socketserver
import subprocess
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import launch
from launch import wait_for

LDV = launch.BUILD / "tools/ldv"
REPORTS = """
CREATE TYPE Report AS OPEN {source: string, value: double};
CREATE ACTIVE DATASET Reports(Report) PRIMARY KEY source;
"""
ABOVE = """
CREATE CONTINUOUS PUSH CHANNEL Above(least) PERIOD duration("PT0.02S") {
  SELECT r.source FROM Reports r WHERE is_new(r) AND r.value > least };
"""
FEED = """
CREATE FEED F WITH {"adapter-name": "socket_adapter", "sockets": "127.0.0.1:0"};
CONNECT FEED F TO DATASET Reports;
START FEED F;
"""


def sql(database, statements):
    return launch.json_lines([LDV, "sql", database], stdin=statements)


def fetch(url, data=None):
    """The status and the text of the answer."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(url, data, launch.TIMEOUT) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def stream(port, data):
    """Returns once the feed has stored it, or raises an OSError."""
    with socket.create_connection(("127.0.0.1", port), launch.TIMEOUT) as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""


class Running:
    """A process, and what it has said so far."""

    def __init__(self, process):
        self.process = process
        self.said = ""
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            self.said += line

    def says(self, pattern):
        def found():
            ended = not self.reader.is_alive()
            match = re.search(pattern, self.said)
            assert match or not ended, self.said
            return match
        return wait_for(found)

    def feed_port(self, name="F"):
        return int(self.says(rf"feed {name}: listening on .*:(\d+)")[1])


@contextlib.contextmanager
def started(command, **options):
    """On leaving it must stop in good order, unless it has been killed."""
    with launch.running(command, stderr=subprocess.STDOUT, **options) as process:
        running = Running(process)
        try:
            yield running
        finally:
            process.terminate()
            process.wait()
            running.reader.join()
            print(running.said)
        assert process.returncode in (0, -9)


def service(database, *flags):
    return started([LDV, "channels", database, *flags])


class Broker(contextlib.ExitStack):
    """Takes batches by HTTP at `http`, and by socket at `tcp`."""

    def __init__(self):
        super().__init__()
        self.batches = []
        self.refused = []
        self.status = 200
        self.headers = {}
        broker = self

        class Post(BaseHTTPRequestHandler):
            def do_POST(self):
                size = int(self.headers["Content-Length"])
                if len(body := self.rfile.read(size)) < size:
                    return
                status, broker.headers = broker.status, self.headers
                (broker.batches if status == 200 else broker.refused).append(json.loads(body))
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    self.end_headers()

            def log_message(self, *arguments):
                pass

        class Lines(socketserver.StreamRequestHandler):
            def handle(self):
                with contextlib.suppress(OSError):
                    broker.batches.extend(json.loads(line) for line in self.rfile
                                          if line.endswith(b"\n"))

        self.http = f"http://127.0.0.1:{self.serve(ThreadingHTTPServer, Post)}/inbox"
        self.tcp = f"tcp://127.0.0.1:{self.serve(socketserver.ThreadingTCPServer, Lines)}"

    def serve(self, kind, handler):
        server = self.enter_context(kind(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.callback(server.shutdown)
        return server.server_address[1]

    def results(self, subscription):
        """Those of a batch that came again count once."""
        batches = {batch["id"]: batch for batch in list(self.batches)}
        return [row for batch in batches.values() for entry in batch["deliveries"]
                if subscription in entry["subscriptions"] for row in entry["results"]]

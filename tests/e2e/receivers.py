"""A real HTTP receiver and a real Mosquitto on loopback, which can be stopped and started again."""

import collections
import contextlib
import getpass
import http.server
import json
import shutil
import socket
import ssl
import subprocess
import threading
import time

import launch
from launch import free_port, wait_for

Post = collections.namedtuple("Post", "time headers body path data")


def make_certificate(folder, name="127.0.0.1"):
    """A PEM file that holds a certificate, which is its own authority, and its key."""
    path = folder / f"{name}.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN={name}",
                    "-addext", f"subjectAltName=IP:{name}", "-keyout", path, "-out", path],
                   check=True, capture_output=True)
    return path


class Receiver(contextlib.AbstractContextManager):
    """Gives each of `answers` once, and after them 200, always after `delay` seconds.

    An answer is a status, its headers and perhaps a body.
    """

    def __init__(self, answers=(), certificate=None, delay=0):
        self.delay = delay
        self.port = free_port()
        self.uri = f"http{'s' if certificate else ''}://127.0.0.1:{self.port}/secret-path"
        self.answers = list(answers)
        self.certificate = certificate
        self.attempts = []
        self.accepted = []
        self.server = None

    def start(self):
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                size = int(self.headers.get("Content-Length", -1))
                if len(data := self.rfile.read(size)) != size:
                    return  # Its sender was killed.
                body = data.decode(errors="replace")
                receiver.attempts.append(Post(time.monotonic(), self.headers, body, self.path,
                                              data))
                status, headers, *text = receiver.answers.pop(0) if receiver.answers else (200, {})
                if status == 200:
                    receiver.accepted.append(body)
                time.sleep(receiver.delay)
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                with contextlib.suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write("".join(text).encode())

            def log_message(self, *_):
                pass

        self.server = http.server.HTTPServer(("127.0.0.1", self.port), Handler)
        if self.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
        self.server = None

    def __exit__(self, *_):
        self.stop()

    def json(self):
        return [json.loads(body) for body in self.accepted]

    def states(self):
        return [(alert["source"], alert["state"]) for alert in self.json()]


class Broker(contextlib.AbstractContextManager):
    """It keeps nothing across a restart. `settings` are lines of mosquitto.conf."""

    def __init__(self, folder, settings="allow_anonymous true"):
        self.port = free_port()
        self.uri = f"mqtt://127.0.0.1:{self.port}"
        self.address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self.config = folder / "mosquitto.conf"
        self.config.write_text(
            f"user {getpass.getuser()}\nmax_queued_messages 0\nlistener {self.port} 127.0.0.1\n"
            f"{settings}\n")
        self.process = None

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self.config], stderr=subprocess.DEVNULL)

        def is_listening():
            assert self.process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        wait_for(is_listening)
        return self

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __exit__(self, *_):
        self.stop()

    def publish(self, topic, payload, *flags):
        subprocess.run(["mosquitto_pub", *self.address, "-q", "1", "-t", topic, "-m", payload,
                        *flags], check=True)

    @contextlib.contextmanager
    def subscribed(self, *flags):
        line = ["mosquitto_sub", *self.address, "-q", "1", "-t", "#", "-F", "%t\t%p", *flags]
        with launch.running(line) as process:
            yield Subscriber(process.stdout)

    @contextlib.contextmanager
    def recording(self, topic):
        """Yields a list that fills with the payloads, from a subscription that has begun."""
        line = ["mosquitto_sub", *self.address, "-q", "1", "-t", "ready", "-t", topic]
        self.publish("ready", "ready", "-r")
        with launch.running(line) as process:
            payloads = list(iter(process.stdout.readline, "ready\n"))
            reader = threading.Thread(target=lambda: [*map(payloads.append, process.stdout)])
            reader.start()
            try:
                yield payloads
            finally:
                process.kill()
                reader.join()


def without_repeats(bodies):
    """The alerts in order of first arrival. A repeat must be the same in every field."""
    alerts = {}
    for alert in map(json.loads, list(bodies)):
        assert alerts.setdefault(alert["id"], alert) == alert
    return list(alerts.values())


class Subscriber(dict):
    """The last payload on each topic."""

    def __init__(self, lines):
        self.messages = (line.removesuffix("\n").split("\t", 1) for line in lines)

    def until(self, condition):
        while not condition():
            self.update([next(self.messages)])

    def entity(self, device, name):
        """What Home Assistant would show, by the rules of its MQTT integration."""
        for topic, payload in self.items():
            config = json.loads(payload) if topic.startswith("homeassistant/") else None
            if config and (config["device"]["name"], config["name"]) == (device, name):
                assert config["availability_mode"] == "all"
                if any(self.get(each["topic"]) != "online" for each in config["availability"]):
                    return "unavailable"
                return self.get(config["state_topic"], "unknown")
        return None

    def until_shown(self, device, **states):
        self.until(lambda: all(self.entity(device, name) == states[name] for name in states))


class Feed:
    """A live pipeline that starts with `fdsrc ! ldvparse`."""

    def __init__(self, process):
        self.process = process

    def send(self, source, value, **attributes):
        print(json.dumps({"source": source, "value": value} | attributes), file=self.process.stdin,
              flush=True)

    def warning(self, words):
        return next(line for line in self.process.stderr if words in line)

    def end(self):
        self.process.stdin.close()
        assert self.process.wait() == 0


@contextlib.contextmanager
def feeding(rest):
    with launch.running(f"fdsrc ! ldvparse ! {rest}", stdin=subprocess.PIPE,
                        stderr=subprocess.PIPE) as process:
        yield Feed(process)

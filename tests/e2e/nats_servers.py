"""Real NATS servers on loopback, whose nodes can be killed and cut off."""

import base64
import binascii
import contextlib
import json
import re
import shutil
import socket
import subprocess
import threading

from launch import free_ports, wait_for

SERVER = shutil.which("nats-server") or "/usr/sbin/nats-server"


def request(port, subject, payload="", headers=""):
    """The JSON answer, or nothing within a second."""
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1) as server:
        head = f"NATS/1.0\r\n{headers}\r\n"
        inbox = f"answer.{server.getsockname()[1]}"
        server.sendall(f'CONNECT {{"verbose":false,"headers":true}}\r\nSUB {inbox} 1\r\n'
                       f"HPUB {subject} {inbox} {len(head)} {len(head + payload)}\r\n"
                       f"{head}{payload}\r\n".encode())
        lines = server.makefile("rb")
        for line in lines:
            if line.startswith(b"MSG"):
                return json.loads(lines.readline())
    return {}


class Identity:
    """An operator, account or user, by the first letter. Its key is Ed25519, written as an NKey."""

    def __init__(self, folder, kind, name):
        self.kind, self.name, self.file = kind, name, folder / f"{name}.der"
        self.openssl("genpkey", "-algorithm", "ed25519", "-outform", "DER", "-out", self.file)
        public = self.openssl("pkey", "-in", self.file, "-pubout", "-outform", "DER")[-32:]
        letter = ord(kind[0]) - ord("a")
        self.public = self.nkey(bytes([letter << 3]) + public)
        self.seed = self.nkey(bytes([18 << 3 | letter >> 2, letter << 6 & 255])
                              + self.file.read_bytes()[-32:])

    @staticmethod
    def openssl(*words):
        return subprocess.check_output(["openssl", *words])

    @staticmethod
    def nkey(data):
        checksum = binascii.crc_hqx(data, 0).to_bytes(2, "little")
        return base64.b32encode(data + checksum).decode().rstrip("=")

    def vouch_for(self, other, **claims):
        """A JWT."""
        def encode(data):
            return base64.urlsafe_b64encode(data).decode().rstrip("=")
        body = {"iss": self.public, "sub": other.public, "name": other.name, "iat": 1,
                "nats": {"type": other.kind, "version": 2, **claims}}
        text = ".".join(encode(json.dumps(part).encode())
                        for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        signed = self.file.with_suffix(".txt")
        signed.write_text(text)
        return text + "." + encode(
            self.openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.file, "-in", signed))


class Node:
    def __init__(self, folder, port, *options):
        self.port, self.uri = port, f"nats://127.0.0.1:{port}"
        self.command = [SERVER, "-a", "127.0.0.1", "-p", str(port), "-js", "-sd",
                        folder / str(port),
                        "-l", folder / f"{port}.log", *options]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command)
        wait_for(self.listens)

    def listens(self):
        assert self.process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Cluster(contextlib.ExitStack):
    """Three nodes. Routes go through us, so that one can lose the others but keep its clients."""

    def __init__(self, folder):
        super().__init__()
        self.cut = None
        ports = free_ports(6)
        doors = [self.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        addresses = [f"127.0.0.1:{door.getsockname()[1]}" for door in doors]
        self.nodes = []
        for n, door in enumerate(doors):
            threading.Thread(target=self.accept, args=(door, ports[3 + n]), daemon=True).start()
            routes = ",".join(f"nats://{other}" for other in addresses if other != addresses[n])
            self.nodes.append(self.enter_context(Node(
                folder, ports[n], "-n", f"n{n}", "--cluster_name", "test", "--routes", routes,
                "--cluster", f"nats://127.0.0.1:{ports[3 + n]}",
                "--cluster_advertise", addresses[n])))
        self.uri = ",".join(node.uri for node in self.nodes)

    def leader(self, stream):
        """Its number, once every copy of the stream is up to date."""
        def name():
            infos = (request(node.port, f"$JS.API.STREAM.INFO.{stream}") for node in self.nodes)
            state = next((info["cluster"] for info in infos if "cluster" in info), {})
            return all(copy["current"]
                       for copy in state.get("replicas", [])) and state.get("leader")
        return int(wait_for(name)[1])

    def accept(self, door, port):
        while True:
            try:
                near = door.accept()[0]
            except OSError:
                return
            with contextlib.suppress(OSError):
                far = socket.create_connection(("127.0.0.1", port))
                names = set()
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.carry, args=(*ends, names), daemon=True).start()

    def carry(self, source, target, names):
        name = None
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if not name and (name := re.search(rb'"server_name":"n(\d)"', data)):
                    names.add(int(name[1]))
                if self.cut in names:
                    wait_for(lambda: self.cut not in names)
                    break
                target.sendall(data)
        for end in (source, target):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

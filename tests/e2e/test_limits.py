"""Input past each limit is refused by name, by a process whose memory and CPU time are capped.

Limits that are a queue's length or a rate are tested with their subjects:

| Clients and views | test_server.py; tests/lib/server/hub_test.cpp |
| What waits for a webhook or a broker | test_webhook.py, test_mqtt.py; tests/lib/delivery |
| Mail to one address | tests/lib/channel/mail/mailing_list_test.cpp |
| Heartbeats | tests/lib/view/notifier_test.cpp |
"""

import contextlib
import ctypes
import gzip
import itertools
import re
import shlex
import socket
import struct
import subprocess
import threading
import zlib
from typing import NamedTuple
from urllib.parse import urlencode

import pytest

import launch
from camera_server import DIRECT, Server, picture
from channel_service import ABOVE, FEED, LDV, REPORTS, sql

MIB = 1 << 20
CPU_SECONDS = 10
ENDS, SKIPS, GOES_ON = "ends with an error", "ends well", "goes on"

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits.restype = ctypes.c_uint64


class Case(NamedTuple):
    """The command finds its input on standard input, in the file `input`, or at {url}. One that
    listens on {port} is sent it there, and its answer counts as something that it said."""

    command: str
    input: object  # A function that gives pieces of bytes.
    message: str
    outcome: str = ENDS
    mebibytes: int = 256
    database: str = ""  # The statements that make the file `db`.


def text(*parts):
    """A part is bytes, or a pair of bytes and how often they are repeated: None for ever."""
    def pieces():
        for part in parts:
            piece, times = part if isinstance(part, tuple) else (part, 1)
            at_once = max(1, 65536 // max(1, len(piece)))
            if times is None:
                yield from itertools.repeat(piece * at_once)
            yield from itertools.repeat(piece * at_once, times // at_once)
            yield piece * (times % at_once)
    return pieces


def numbered(head, pattern, count, tail=b""):
    return lambda: [head, b"".join(pattern % i for i in range(count)), tail]


def endless(head, piece):
    return text(head, (piece, None))


def zipped(head):
    """A gzip stream that swells a thousandfold, and never ends."""
    def pieces():
        packer = zlib.compressobj(wbits=31)
        yield packer.compress(head) + packer.flush(zlib.Z_FULL_FLUSH)
        yield from itertools.repeat(packer.compress(b" " * MIB) + packer.flush(zlib.Z_FULL_FLUSH))
    return pieces


def size(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + size(number >> 7)


def frame(payload, kind=1, length=None):
    def checksum(data):
        return XXHASH.XXH3_64bits(data, ctypes.c_size_t(len(data)))

    header = b"\x89LDV" + struct.pack("<BBII", 1, kind, length or len(payload),
                                      checksum(payload) & 0xFFFFFFFF)
    return header + struct.pack("<H", checksum(header) & 0xFFFF) + payload


def readings_frame(count=1, source=b"a", attributes=b"\0"):
    def all_are(number):
        return struct.pack("<qB", number, 0)

    return frame(size(count) + bytes(8) + size(1) + all_are(0) + all_are(len(source)) + source
                 + all_are(0) + bytes(8 * count) + all_are(0) + all_are(-1 << 63)
                 + size(1) + attributes + all_are(0))


def claiming(kind, side):
    """A small picture whose header says that it is a square of this side."""
    data = bytearray(picture(kind=kind))
    if kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif kind == "PNG":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    else:
        struct.pack_into("<HH", data, 26, side, side)
    return text(bytes(data))


def request(target, method="GET", length=0):
    return (f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
            f"Content-Length: {length}\r\n\r\n").encode()


def view(**query):
    return text(request("/api/view?" + urlencode(query, doseq=True)))


def channel(body):
    return (f'{REPORTS} CREATE BROKER B AT "http://127.0.0.1:1/";'
            f'CREATE REPETITIVE CHANNEL C() PERIOD duration("PT1S") {{ {body} }};'
            "SUBSCRIBE TO C() ON B;")


PARSE = "filesrc location=input ! ldvparse ! fakesink"
PIPE = "fdsrc blocksize=65536 ! ldvparse ! fakesink"
WINDOW = "filesrc location=input ! ldvparse interval=0.001 ! ldvwindow ttl=1000000"
CAMERA = "ldvcamsrc uri={url} timeout=200 ! ldvcongestion ! ldvenc ! fdsink"
POLL = "ldvpollsrc uri={url} timeout=200 ! fakesink"
LISTEN = "ldvlistensrc port={port} ! fakesink"
SERVE = "ldvtestsrc is-live=true ! ldvserversink port={port}"
CSV, JSON, XML = b"source,value\na,1\n", b'{"source":"a"}\n', b"<r source='a'/>\n"
VIEW_CSV = b"time,seq,change,remaining,source,value,stamp,ldv:extra\n"
LAUGHS = (b"<!DOCTYPE r [<!ENTITY e0 'ha'>"
          + b"".join(b"<!ENTITY e%d '%s'>" % (i + 1, b"&e%d;" % i * 10) for i in range(12))
          + b"]><r source='a'>&e12;</r>")
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"

CASES = {
    "CSV row": Case(PARSE, text(CSV, (b"x", 5 * MIB), b",1\n"), "longer than 4 MiB", SKIPS),
    "CSV row of commas": Case(PARSE, text(CSV, (b",", 5 * MIB), b"\n"), "than 4 MiB", SKIPS),
    "CSV quote": Case(PARSE, text(CSV, b'"', (b"a,1\n", 2 * MIB)), "4 MiB, or .* quote", SKIPS),
    "CSV endless header": Case(PIPE, endless(b"", b"x"), "longer than 4 MiB"),
    "CSV endless row": Case(PIPE, endless(CSV, b"x"), "has no end.* 4 MiB"),
    "CSV columns": Case(PARSE, numbered(b"source", b",a%d", 100_000, b"\na" * 100_000),
                        "limit of 1024 attributes"),
    "CSV source": Case(PARSE, text(CSV, (b"x", 1025), b",1\n"), "limit of 1024 bytes", SKIPS),
    "CSV endless instant": Case(PIPE, endless(VIEW_CSV, b"1,1,set,9,%s,1,1,\n" % (b"x" * 999)),
                                "instant .* limit of 128 MiB"),

    "JSON line": Case(PARSE, text(JSON, b'{"a":"', (b"x", 5 * MIB), b'"}'), "of 4 MiB", SKIPS),
    "JSON endless line": Case(PIPE, endless(JSON + b'{"a":"', b"x"), "limit of 128 MiB"),
    "JSON endless document": Case(PIPE, endless(b"[", b'{"source":"a"},\n'), "limit of 128 MiB",
                                  mebibytes=512),
    "JSON nesting": Case(PARSE, text(JSON, (b"[", MIB)), "limit of 64 levels", SKIPS),
    "JSON endless nesting": Case(PIPE, endless(b"", b"["), "limit of 64 levels"),
    "JSON values": Case(PARSE, text(b"[", (b"[0],", 5_000_000), b"0]"), "of 10000000 values"),
    "JSON attributes": Case(PARSE, numbered(JSON + b'{"source":"b"', b',"a%d":1', 200_000, b"}"),
                            "limit of 1024 attributes", SKIPS),
    "JSON name": Case(PARSE, text(JSON, b'{"source":"b","', (b"x", 1025), b'":1}'),
                      "limit of 1024 bytes", SKIPS),
    "JSON inherited text": Case(PARSE, text(b'{"note":"', (b"x", 5 * MIB), b'","all":[',
                                            (b'{"id":1,"value":1},', 100_000), b"{}]}"),
                                "limit of 4 MiB"),
    "JSON source in a view": Case(PARSE, text(b'{"time":1,"removed":[],"set":[{"value":1,'
                                              b'"source":"', (b"x", 1025), b'"}]}'),
                                  "limit of 1024 bytes"),

    "XML endless document": Case(PIPE, endless(b"<all>", b"<r>%s</r>" % (b"x" * 99)),
                                 "limit of 128 MiB", mebibytes=512),
    "XML endless comment": Case(PIPE, endless(b"<!--", b"x"), "limit of 128 MiB", mebibytes=512),
    "XML nesting": Case(PARSE, text(XML, (b"<a>", 100_000)), "limit of 64 levels", SKIPS),
    "XML values": Case(PARSE, text(b"<all>", (b"<a b='' c='' d=''/>", 2_500_000), b"</all>"),
                       "limit of 10000000 values"),
    "XML attributes": Case(PARSE, numbered(XML + b"<r source='b'", b" a%d=''", 200_000, b"/>"),
                           "limit of 4096 attributes", SKIPS),
    "XML text": Case(PARSE, text(XML, b"<r source='b'><a>", (b"x&amp;", 11 * MIB // 2),
                                 b"</a></r>"), "limit of 4 MiB", SKIPS),
    "XML entities": Case(PARSE, text(LAUGHS), "declares entities"),
    "XML defaults": Case(PARSE, text(b"<!DOCTYPE all [<!ATTLIST a xmlns:x CDATA 'x:", (b"x", MIB),
                                     b"'>]><all>", (b"<a/>", 100_000), b"</all>"),
                         "limit of 128 MiB"),

    "frame length": Case(PARSE, text(frame(b"", length=0xFFFFFFFF), readings_frame()),
                         "limit of 128 MiB", SKIPS),
    "frame readings": Case(PARSE, text(frame(size(200_000_000))), "limit of 65536 readings"),
    "frame rows": Case(PARSE, text(frame(bytes(17) + size(200_000_000), kind=2)), "malformed"),
    "frame source": Case(PARSE, text(readings_frame(source=b"x" * 1025)), "limit of 1024 bytes"),
    "frame attributes": Case(PARSE, text(readings_frame(attributes=size(200_000_000))),
                             "limit of 1024 attributes"),
    "endless zeros": Case(PIPE, endless(b"", b"\0"), "neither text nor a frame"),
    "gzip file": Case(PARSE, text(gzip.compress(CSV * 100_000, mtime=0)), "Unpack a compressed"),
    "sort": Case("fdsrc blocksize=1048576 ! ldvparse sort=true ! fakesink",
                 endless(b"", readings_frame(65536)), "limit of 2048 MiB", mebibytes=1024),

    "window sources": Case(f"{WINDOW} max-sources=100000 ! fakesink",
                           numbered(CSV, b"s%d,1\n", 200_000), "limit of 100000 sources"),
    "window bytes": Case(f"{WINDOW} max-bytes=50000000 ! fakesink",
                         text(CSV, (b"a,1\n", 2_000_000)), "limit of 50000000 bytes"),
    "live window": Case("ldvtestsrc is-live=true sources=10000 rate=100 ! ldvwindow"
                        " max-bytes=5000000 ! fakesink", text(), "of 5000000 bytes", GOES_ON),
    "where nesting": Case(f"{WINDOW} where={'(' * 50_000} ! fakesink", text(CSV), "than 100 deep"),
    "where NOT": Case(f"{WINDOW} where='{'NOT ' * 20_000}a' ! fakesink", text(CSV), "100 deep"),

    "JPEG size": Case(CAMERA, claiming("JPEG", 60_000), "header claims", GOES_ON),
    "PNG size": Case(CAMERA, claiming("PNG", 900_000), "header claims", GOES_ON),
    "WebP size": Case(CAMERA, claiming("WEBP", 16_000), "header claims", GOES_ON),
    "endless picture": Case(CAMERA, endless(picture()[:-2], b"\0"), "than 16 MiB", GOES_ON),
    "gzip picture": Case(CAMERA, zipped(picture()[:-2]), "than 16 MiB", GOES_ON),
    "endless clip": Case(CAMERA, endless(b"\0\0\0\x18ftypmp42", b"\0"), "than 64 MiB", GOES_ON),
    "endless MJPEG part": Case(CAMERA, endless(b"--b\r\nContent-Type: image/jpeg\r\n\r\n"
                                               + picture()[:-2], b"\0"), "than .. MiB", GOES_ON),
    "endless catalogue": Case("ldv cameras list /dev/stdin", endless(b"id,url\n", b"a,b.jpg\n"),
                              "limit of 128 MiB", mebibytes=512),
    "gzip catalogue": Case("ldv cameras list {url}", zipped(b"["), "larger than .* MiB"),
    "catalogue entities": Case("ldv cameras list input", text(LAUGHS), "declares entities"),
    "catalogue cells": Case("ldv cameras list input",
                            numbered(b"id,url", b",a%d", 1000, b"\na,b.jpg" * 100_000),
                            "limit of 10000000 values", mebibytes=1024),

    "polled endless document": Case(POLL, endless(b"[", b" "), "than 64 MiB", GOES_ON),
    "polled gzip": Case(POLL, zipped(b"["), "than 64 MiB", GOES_ON),
    "pushed endless reading": Case(LISTEN, endless(b'["', b"x"), "limit of 16 MiB", GOES_ON),
    "pushed body": Case(LISTEN, text(request("/", "POST", 300 * MIB), (b" ", 300 * MIB)),
                        "limit of 16 MiB", GOES_ON),
    "server body": Case(SERVE, text(request("/api/cameras/a/overrides", "PUT", 300 * MIB),
                                    (b" ", 300 * MIB)), "than 65536 bytes", GOES_ON),
    "server where": Case(SERVE, view(where="a" * 8193), "than 8192 bytes", GOES_ON),
    "server chain": Case(SERVE, view(f2=["all"] * 9), "8 times", GOES_ON),
    "server ttl": Case(SERVE, view(ttl=3601), "max-ttl", GOES_ON),

    "endless statement": Case("ldv sql db", endless(b"SELECT '", b"x"), "limit of 128 MiB",
                              mebibytes=1024),
    "record nesting": Case("ldv sql db", text(b"INSERT INTO Reports ", (b'{"a":', 100_000), b";"),
                           "limit of 64 levels", database=REPORTS),
    "parameters": Case("ldv sql db", numbered(b"CREATE CHANNEL C(", b"p%d,", 100_000, b"q);"),
                       "at most 64 parameters"),
    "LETs that double": Case("ldv sql db", text(
        b"SELECT a60 FROM Reports r LET a0 = r.value",
        *(b", a%d = a%d + a%d" % (i + 1, i, i) for i in range(60)), b";"),
        "too large once its LETs", database=REPORTS),
    "query time": Case("ldv channels db --once --timeout 0.2", text(), "more than 0.2 s",
                       database=channel(f"{COUNTING} SELECT max(i) FROM n")),
    "query results": Case("ldv channels db --once --timeout 200", text(), "limit of 64 MiB",
                          mebibytes=512,
                          database=channel(f"{COUNTING} SELECT hex(zeroblob(5000)) FROM n")),
    "fed endless record": Case("ldv channels db", endless(b'{"a":"', b"x"), "limit of 16 MiB",
                               GOES_ON, database=REPORTS + ABOVE + FEED.replace(":0", ":{port}")),
}


def capped(case, **places):
    words = shlex.split(case.command.format(**places))
    words = [LDV, *words[1:]] if words[0] == "ldv" else ["gst-launch-1.0", "--no-position", *words]
    if launch.SANITIZED:  # Sanitizers reserve terabytes, and are many times slower.
        return words
    return ["prlimit", f"--data={case.mebibytes * MIB}", f"--cpu={CPU_SECONDS}", "--core=0", *words]


def pour(pieces, stream):
    """Until the other side has had enough."""
    with contextlib.suppress(OSError), stream:
        stream.writelines(pieces)


def serve(pieces, handler):
    pieces = iter(pieces)
    first = next(pieces)
    coding = "\r\nContent-Encoding: gzip" if first.startswith(b"\x1f\x8b") else ""
    handler.begin("application/octet-stream" + coding)
    handler.wfile.writelines(itertools.chain([first], pieces))


def answer_to(pieces, port, process):
    def connect():
        assert process.poll() is None, process.stdout.read()
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), launch.TIMEOUT)

    with launch.wait_for(connect) as connection, contextlib.suppress(ConnectionError):
        pour(pieces, connection.makefile("wb"))
        return connection.makefile("rb").read().decode()
    return ""


@pytest.mark.parametrize("name", CASES)
@pytest.mark.patience(60)
def test_input_past_a_limit_is_refused_by_name(name, tmp_path):
    case, port = CASES[name], launch.free_port()
    listens = "{port}" in case.command + case.database
    if case.database:
        sql(tmp_path / "db", case.database.replace("{port}", str(port)))
    if "input" in case.command:
        pour(case.input(), (tmp_path / "input").open("wb"))
    with (Server({"/": lambda handler: serve(case.input(), handler)}) as server,
          launch.running(capped(case, url=server.url + "/", port=port), cwd=tmp_path, env=DIRECT,
                         stdin=subprocess.PIPE, stderr=subprocess.STDOUT) as process):
        if not listens and not re.search("input|{url}", case.command):
            stdin, process.stdin = process.stdin.detach(), None
            threading.Thread(target=pour, args=(case.input(), stdin), daemon=True).start()
        said = answer_to(case.input(), port, process) if listens else ""
        while not re.search(case.message, said):
            line = process.stdout.readline()
            assert line, f"it ended with {process.wait()}, and said: {said[-2000:]}"
            said += line
        if case.outcome == GOES_ON:
            assert process.poll() is None
        else:
            said += process.stdout.read()
            assert process.wait() >= 0 and "out of memory" not in said, said[-2000:]
            assert (process.returncode == 0) == (case.outcome == SKIPS), said[-2000:]

"""A running ldvserversink, and a client that holds each of its answers to docs/openapi.yaml."""

import contextlib
import http.client
import json
import re
import subprocess
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import jsonschema
import yaml

import launch
from launch import wait_for

API = yaml.safe_load((launch.ROOT / "docs/openapi.yaml").read_text())
RESOLVER = jsonschema.RefResolver.from_schema(API)
FROM_INPUT = "fdsrc ! ldvparse format=json"


def resolved(part):
    return RESOLVER.resolve(part["$ref"])[1] if "$ref" in part else part


def schema_of(method, path, status, media_type):
    """Fails for an answer that the description does not allow."""
    templates = [name for name in API["paths"] if re.fullmatch(name.replace("{id}", "[^/]+"), path)]
    if not templates or method.lower() not in API["paths"][templates[0]]:
        return API["components"]["schemas"]["Error"] if status >= 400 else {}
    response = resolved(API["paths"][templates[0]][method.lower()]["responses"][str(status)])
    return response["content"][media_type].get("schema", {}) if "content" in response else {}


def checked(text, schema):
    value = json.loads(text)
    jsonschema.Draft202012Validator(schema, resolver=RESOLVER).validate(value)
    return value


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: object  # Parsed if it is JSON, else bytes.


class Events:
    """An event stream, and the copy of the view that it leads to."""

    def __init__(self, response):
        self.response = response
        self.schema = schema_of("GET", "/api/view/events", 200, response.headers["Content-Type"])
        self.seq = 0
        self.rows = {}

    def next(self):
        """The next notification, or None at the end of the stream."""
        line = next((line for line in self.response if line.startswith(b"data: ")), None)
        if line is None:
            return None
        notification = checked(line.removeprefix(b"data: "), self.schema)
        self.seq += 1
        assert notification["seq"] == self.seq
        for source in notification["removed"]:
            del self.rows[source]
        self.rows |= {row["source"]: row for row in notification["set"]}
        return notification

    def values(self):
        return {source: row["value"] for source, row in self.rows.items()}

    def until(self, values):
        while self.values() != values:
            assert self.next()

    def close(self):
        self.response.close()


class Server:
    def __init__(self, process, uri):
        self.process = process
        self.uri = uri
        self.port = urlsplit(uri).port
        self.headers = {}
        self.fed = 0

    def send(self, method, path, query, headers=None, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=launch.TIMEOUT)
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        connection.request(method, target, body, self.headers | (headers or {}))
        return connection.getresponse()

    def ask(self, path, query=None, method="GET", headers=None, body=None):
        with self.send(method, path, query, headers, body) as response:
            content = response.read()
        media_type = response.headers.get_content_type()
        schema = schema_of(method, path, response.status, media_type)
        is_json = content and media_type.endswith("json")
        return Answer(response.status, response.headers,
                      checked(content, schema) if is_json else content)

    def get(self, path, **query):
        answer = self.ask(path, query)
        assert answer.status == 200, answer.body
        return answer.body

    def put(self, camera, overrides, **options):
        return self.ask(f"/api/cameras/{camera}/overrides", method="PUT",
                        body=json.dumps(overrides), **options)

    def events(self, **query):
        """The stream, after its first notification."""
        response = self.send("GET", "/api/view/events", query)
        assert response.status == 200, response.read()
        events = Events(response)
        events.next()
        return events

    def sources(self):
        return {source["source"]: source for source in self.get("/api/sources")["sources"]}

    def metric(self, name):
        lines = self.get("/metrics").decode().splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"ldv_{name} "))

    def feed(self, *readings):
        """Writes to its standard input, and returns once it has them."""
        self.process.stdin.write("".join(json.dumps(reading) + "\n" for reading in readings))
        self.process.stdin.flush()
        self.fed += len(readings)
        wait_for(lambda: self.metric("readings_total") == self.fed)


@contextlib.contextmanager
def serving(properties="", upstream=FROM_INPUT, **options):
    words = launch.command(f"{upstream} ! ldvserversink name=s port=0 {properties}")
    words[words.index("-q")] = "-vf"  # It prints the property uri, and dies of a crash.
    with launch.running(words, stdin=subprocess.PIPE, **options) as process:
        uri = next(line.split()[-1] for line in process.stdout if ": uri = " in line)
        yield Server(process, uri)

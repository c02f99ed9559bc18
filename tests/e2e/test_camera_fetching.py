"""Snapshot cameras that misbehave, each beside one that does not."""

import base64
import hashlib
import json
import re
import signal
import socket
import subprocess
from urllib.parse import quote

import pytest

from camera_server import (DIRECT, WORKING, Server, camera, hang, picture, status, watching,
                           write_catalog)
from launch import BUILD, running

PASSWORD = "s3cr@t/p#ss%"


def trickle(handler):
    handler.begin()
    for byte in picture():
        handler.wfile.write(bytes([byte]))
        handler.server.closing.wait(0.05)


def endless(handler):
    handler.begin()
    handler.wfile.write(picture()[:-2])
    while True:
        handler.wfile.write(bytes(1 << 20))


def cut_short(handler):
    handler.close_connection = True
    handler.answer(200, picture()[:-48], {"Content-Length": len(picture())})


def basic(handler):
    wanted = "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
    if handler.headers["Authorization"] == wanted:
        return camera(handler)
    handler.answer(401, b"no", {"WWW-Authenticate": 'Basic realm="camera"'})


def digest(handler):
    """Every nonce that it gives first has expired by the time it is used."""
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    given = dict(re.findall(r'(\w+)="?([^",]*)', handler.headers["Authorization"] or ""))
    right = given and given["response"] == md5(
        md5("admin", "camera", PASSWORD), given["nonce"], given["nc"], given["cnonce"], "auth",
        md5("GET", given["uri"]))
    if right and given["nonce"].startswith("fresh"):
        return camera(handler)
    nonce = f'nonce="fresh{handler.count}", stale=true' if right else f'nonce="old{handler.count}"'
    handler.answer(401, b"no", {"WWW-Authenticate": f'Digest realm="camera", qop="auth", {nonce}'})


def with_login(server, password, path):
    return server.url.replace("://", f"://admin:{password}@") + path


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path,
                    "-out", path.with_name("ca.pem")], check=True, capture_output=True)
    path.write_text(path.read_text() + path.with_name("ca.pem").read_text())
    return path


@pytest.mark.parametrize("route, wanted, detail", [
    (status(404), "unreachable", "HTTP 404"),
    (status(503), "unreachable", "HTTP 503"),
    (cut_short, "unreachable", "cut short"),
    (endless, "unreachable", "larger than 16 MiB"),
    (status(302, b"", {"Location": "/bad"}), "unreachable", "too many redirects"),
    (status(302, b"", {"Location": "file:///a.jpg"}), "unreachable", "other than HTTP"),
    (status(200, b"<!DOCTYPE html><p>Offline", {"Content-Type": "image/jpeg"}), "corrupt", "HTML"),
    (status(200, b"<?xml version='1.0'?><Error/>"), "corrupt", "XML"),
    (status(200, b'{"error": 1}'), "corrupt", "JSON"),
    (status(200), "corrupt", "empty"),
])
def test_a_fault_is_a_status_and_the_camera_recovers(tmp_path, route, wanted, detail):
    with Server({"/good": camera, "/bad": route}) as server:
        catalog = write_catalog(tmp_path, {name: server.url + name for name in server.routes})
        with watching(f"catalog={catalog}") as readings:
            reading = readings.next("/bad")
            assert (reading["status"], reading["value"]) == (wanted, None)
            assert detail in reading["detail"]
            assert readings.next("/good")["status"] in WORKING
            server.routes["/bad"] = camera
            readings.next("/bad", WORKING)


def test_a_refused_connection_and_an_unknown_host(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        # A name that is too long for DNS, so that no query is sent.
        catalog = write_catalog(tmp_path, {"refused": "http://%s:%d/" % closed.getsockname(),
                                           "unknown": f"http://{'a' * 64}.invalid/"})
        with watching(f"catalog={catalog}") as readings:
            assert readings.next("refused")["detail"] == "connection refused"
            assert readings.next("unknown")["detail"] == "unknown host"


@pytest.mark.parametrize("route", [hang, trickle])
def test_a_request_has_a_deadline(tmp_path, route):
    with Server({"/slow": route}) as server:
        catalog = write_catalog(tmp_path, {"slow": server.url + "/slow"})
        with watching(f"catalog={catalog} timeout=0.3") as readings:
            assert re.fullmatch("timed out: .* within 0.3 s", readings.next("slow")["detail"])


def test_hanging_cameras_hold_up_neither_another_nor_ctrl_c(tmp_path):
    with Server({"/good": camera, "/hang": hang}) as server:
        urls = {f"hang{i}": f"{server.url}/hang" for i in range(40)} | {"ok": server.url + "/good"}
        with watching(f"catalog={write_catalog(tmp_path, urls)} timeout=9999") as readings:
            while len(server.requests["/hang"]) < 40:
                readings.next("ok")
            readings.next("ok", {"ok"})
            readings.process.send_signal(signal.SIGINT)
            assert readings.process.wait() == 0


def test_retry_after_holds_the_whole_server_and_no_other(tmp_path):
    def busy_once(handler):
        handler.answer(429, b"", {"Retry-After": 4}) if handler.count == 1 else camera(handler)

    with Server({"/a": busy_once, "/b": camera}) as busy, Server({"/c": camera}) as other:
        urls = {"a": busy.url + "/a", "c": other.url + "/c"}
        with watching(f"catalog={write_catalog(tmp_path, urls)}") as readings:
            assert "429" in readings.next("a")["detail"]
            write_catalog(tmp_path, urls | {"b": busy.url + "/b"})
            for name in "abc":
                readings.next(name, WORKING)
        asked = busy.requests["/a"][0].time
        assert min(busy.requests["/a"][1].time, busy.requests["/b"][0].time) >= asked + 3.99
        assert len(other.requests["/c"]) > len(busy.requests["/a"])


def test_polls_are_polite(tmp_path):
    def cached(handler):
        validators = {"ETag": '"1"', "Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
        handler.answer(*((304,)
                         if handler.headers["If-None-Match"] else (200, picture(), validators)))

    with Server({"/still": cached, "/good": camera}) as server:
        catalog = write_catalog(tmp_path, {name: server.url + name for name in server.routes})
        with watching(f"catalog={catalog}") as readings:
            while len(server.requests["/still"]) < 5:
                readings.next("/good")
            assert len(readings.of("/still")) == 1
        requests = server.requests["/still"] + server.requests["/good"]
        assert server.requests["/still"][4].headers["If-Modified-Since"].startswith("Thu, 01 Jan")
        assert all(request.headers["User-Agent"].startswith("gst-ldv/") for request in requests)
        assert len({request.port for request in requests}) <= 2


@pytest.mark.parametrize("route", [basic, digest])
def test_logins(tmp_path, route):
    with Server({"/": route, "/wrong": route}) as server:
        catalog = write_catalog(tmp_path, {
            "typed": with_login(server, PASSWORD, "/"),
            "escaped": with_login(server, quote(PASSWORD, safe=""), "/"),
            "property": server.url + "/",
            "wrong": with_login(server, "guess", "/wrong")})
        with watching(f"catalog={catalog} user=admin 'password={PASSWORD}'") as readings:
            assert readings.next("wrong")["status"] == "denied"
            for name in ["typed", "escaped", "property"] * 4:
                assert readings.next(name)["status"] in WORKING
        assert sum("Authorization" in request.headers for request in server.requests["/wrong"]) == 1


def test_a_camera_that_fails_after_asking_for_the_login_has_not_denied_it(tmp_path):
    def fails(handler):
        if not handler.headers["Authorization"]:
            return basic(handler)
        hang(handler)

    with Server({"/": fails}) as server:
        catalog = write_catalog(tmp_path, {"a": with_login(server, "x", "/")})
        with watching(f"catalog={catalog} timeout=2") as readings:
            reading = readings.next("a")
    assert reading["status"] == "unreachable" and "no answer" in reading["detail"]


def test_a_redirect_takes_no_login_or_key_to_another_server(tmp_path):
    with Server({"/open": camera, "/locked": basic}) as other, Server({
            "/open": status(302, b"", {"Location": other.url + "/open"}),
            "/locked": status(307, b"", {"Location": other.url + "/locked"}),
            "/home": status(301, b"", {"Location": "new"}), "/new": basic}) as first:
        catalog = write_catalog(tmp_path, {path: with_login(first, PASSWORD, path)
                                           for path in ("/open", "/locked", "/home")})
        with watching(f"catalog={catalog} headers=X-Key:k3y") as readings:
            assert readings.next("/open")["status"] in WORKING
            assert readings.next("/home")["status"] in WORKING
            assert readings.next("/locked")["status"] == "denied"
        assert first.requests["/new"][0].headers["X-Key"] == "k3y"
        for request in other.requests["/open"] + other.requests["/locked"]:
            assert "X-Key" not in request.headers and "Authorization" not in request.headers


def test_tls_is_verified_unless_the_user_says_otherwise(tmp_path, certificate):
    with Server({"/": camera}, certificate) as server:
        catalog = write_catalog(tmp_path, {"a": server.url + "/"})
        with watching(f"catalog={catalog}") as readings:
            assert "bad TLS certificate" in readings.next("a")["detail"]
        for option in (f"ca-file={certificate.with_name('ca.pem')}", "tls-verify=false"):
            with watching(f"catalog={catalog} {option}") as readings:
                assert readings.next("a")["status"] in WORKING


def test_the_proxy_variables_are_honoured(tmp_path):
    with Server({"/a.jpg": camera}) as origin, Server({origin.url + "/a.jpg": camera}) as proxy:
        catalog = write_catalog(tmp_path, {"a": origin.url + "/a.jpg"})
        with watching(f"catalog={catalog}", {"http_proxy": proxy.url}) as readings:
            assert readings.next("a")["status"] in WORKING
        assert not origin.requests
        with watching(f"catalog={catalog}", {"http_proxy": proxy.url, "no_proxy": "*"}) as readings:
            readings.next("a")
        assert origin.requests


def test_a_proxy_that_refuses_a_tunnel_is_named(tmp_path):
    with Server({"127.0.0.1:1": status(407)}) as proxy:
        catalog = write_catalog(tmp_path, {"a": "https://127.0.0.1:1/a.jpg"})
        with watching(f"catalog={catalog}", {"https_proxy": proxy.url}) as readings:
            assert readings.next("a")["detail"] == "the proxy refused to connect, with HTTP 407"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_picture_is_known_by_its_bytes(tmp_path, kind):
    with Server({"/a.jpg": status(200, picture(kind=kind),
                                  {"Content-Type": "text/html"})}) as server:
        with watching(f"uri={server.url}/a.jpg") as readings:
            assert readings.next("127.0.0.1-a")["status"] in WORKING
        with running(f"ldvcamsrc uri={server.url}/a.jpg timeout=100 num-buffers=1 ! image/jpeg "
                     "! jpegdec ! video/x-raw,width=320,height=240 ! fakesink",
                     env=DIRECT) as process:
            assert process.wait() == 0


def test_no_secret_appears_in_any_output(tmp_path):
    secrets = ["s3cr", "p#ss", "k3y", "t0ken", base64.b64encode(b"admin:s3cr").decode()[:12]]
    with Server({"/ok": basic, "/echo": lambda h: h.answer(200, h.path.encode())}) as server:
        rows = [{"url": with_login(server, PASSWORD, f"{path}?api_key=k3y"), "token": "t0ken",
                 "backup": with_login(server, PASSWORD, "/b?pwd=k3y")}
                for path in ("/ok", "/echo", "/missing")]
        rows.append({"url": with_login(server, PASSWORD, "/live?token=t0ken").replace("http",
                                                                                      "rtsp")})
        server.routes["/list"] = status(200, json.dumps(rows).encode())
        url = with_login(server, quote(PASSWORD, safe=""), "/list?key=k3y")
        with open(tmp_path / "log", "w") as log, watching(
                f"catalog={url} headers=X-Key:k3y record-dir={tmp_path}/saved",
                {"GST_DEBUG": "ldv*:9"}, log) as readings:
            for name in ("ok", "echo", "missing", "camera"):
                readings.next(name)
        outputs = [json.dumps(readings.seen)]
        for words in (["list", url], ["check", url], ["list", url.replace("/list", "/absent")]):
            with running([BUILD / "tools/ldv", "cameras", *words], env=DIRECT,
                         stderr=subprocess.STDOUT) as process:
                outputs.append(process.stdout.read())
    outputs += [str(path) + (path.read_text() if path.is_file() else "")
                for path in tmp_path.rglob("*") if path.suffix != ".jpg"]
    assert all(outputs)
    assert not [(secret, text) for secret in secrets for text in outputs if secret in text]


def test_overload_skips_pictures_fairly_and_says_so(tmp_path):
    with Server({f"/{i}": camera for i in range(6)}) as server:
        catalog = write_catalog(tmp_path, {name: server.url + name for name in server.routes})
        with running(f"ldvcamsrc catalog={catalog} interval=0.05 timeout=100 num-buffers=8 "
                     "! identity sleep-time=300000 ! fakesink", env=DIRECT,
                     stderr=subprocess.PIPE) as process:
            assert process.stderr.read().count("overload: pictures are being skipped") == 1
        counts = [len(requests) for requests in server.requests.values()]
        assert len(counts) == 6 and max(counts) <= 9 and min(counts) >= 1


def test_a_login_goes_to_the_host_whatever_the_path_holds():
    def guarded(handler):
        if handler.headers["Authorization"] == "Basic dTpw":
            return camera(handler)
        handler.answer(401, headers={"WWW-Authenticate": "Basic"})

    path = "/users/bob@127.0.0.2/x.jpg"
    with Server({path: guarded}) as server:
        with watching(f"uri={server.url.replace('://', '://u:p@')}{path}") as readings:
            assert json.loads(readings.process.stdout.readline())["status"] in WORKING


@pytest.mark.parametrize("closes", [True, False])
def test_a_whole_picture_is_read_though_its_length_is_too_high(closes):
    def too_long(handler):
        handler.close_connection = closes
        still = picture(handler.count)
        handler.answer(200, still, {"Content-Length": len(still) + 48})

    with Server({"/": too_long}) as server, watching(f"uri={server.url}/") as readings:
        assert {readings.next("127.0.0.1")["status"] for _ in range(2)} <= WORKING


@pytest.mark.parametrize("validator, condition, value", [
    ("ETag", "If-None-Match", '"1"'),
    ("Last-Modified", "If-Modified-Since", "Thu, 01 Jan 1970 00:00:00 GMT")])
def test_new_pictures_under_a_fixed_validator_are_found(validator, condition, value):
    def fixed(handler):
        if handler.headers[condition]:
            return handler.answer(304)
        # The first check finds the same picture, as it does when a camera is slower than its polls.
        handler.answer(200, picture(0 if handler.count < 4 else handler.count), {validator: value})

    with Server({"/": fixed}) as server:
        with watching(f"uri={server.url}/ interval=0.05") as readings:
            assert {readings.next("127.0.0.1")["status"] for _ in range(4)} <= WORKING
    assert [bool(request.headers[condition]) for request in server.requests["/"][:10]] == [
        False, True, False, True, True, True, True, False, False, False]

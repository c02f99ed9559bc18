"""ldvnatssink and ldvnatssrc on one server."""

import contextlib
import json
import signal

import launch
import pytest
from nats_servers import Identity, Node, request
from launch import free_port, free_ports, wait_for

RECORDING = "ldvtestsrc sources=50 rate=10 duration=20"
PRINT = "ldvenc ! fdsink sync=false"


@pytest.fixture
def node(tmp_path):
    with Node(tmp_path, free_port()) as server:
        yield server


def replay(uri, stream, options=""):
    return f"ldvnatssrc uri={uri} stream={stream} rewind=3600 follow=false {options}"


def last_view(pipeline):
    lines = launch.json_lines(f"{pipeline} ! ldvnotifysink full=true")
    return {row["source"]: row["value"] for row in lines[-1]["rows"]}


def test_readings_come_back_as_they_went_in(node):
    text = "".join(json.dumps({"source": f"é{n % 7}", "seq": n, "time": n, "value": n or None,
                               "note": f"{n}" * 3000}) + "\n" for n in range(500))
    launch.output(f"fdsrc blocksize=8000000 ! ldvparse sort=true"
                  f" ! ldvnatssink uri={node.uri} stream=s",
                  stdin=text)
    assert launch.json_lines(f"{replay(node.uri, 's')} ! {PRINT}") == [
        *map(json.loads, text.splitlines())]
    assert launch.output(f"ldvnatssrc uri={node.uri} stream=s follow=false ! {PRINT}") == ""


def test_partitions_split_the_sources_and_their_views_merge(node):
    launch.output(f"{RECORDING} ! ldvnatssink uri={node.uri} stream=s partitions=3")
    parts = [replay(node.uri, "s", f"partition={n}") for n in range(3)]
    sources = [{r["source"] for r in launch.json_lines(f"{part} ! {PRINT}")} for part in parts]
    assert all(sources) and sum(map(len, sources)) == len(set.union(*sources)) == 50
    for part in [*parts, parts[0]]:  # One of them has a replica.
        launch.output(f"{part} ! ldvwindow ! ldvf1 ! ldvnatssink uri={node.uri} stream=rows")
    assert last_view(f"{replay(node.uri, 'rows')} ! ldvf2 op=top:20%") == pytest.approx(
        last_view(f"{RECORDING} ! ldvwindow ! ldvf1 ! ldvf2 op=top:20%"))


def test_a_reader_waits_for_its_stream_and_outlasts_its_server(node):
    def publish(source):
        launch.output(f"fdsrc ! ldvparse ! ldvnatssink uri={node.uri} stream=s",
                      stdin=json.dumps({"source": source}))
        assert json.loads(reader.stdout.readline())["source"] == source

    with launch.running(f"ldvnatssrc uri={node.uri} stream=s ! {PRINT}", stderr=-1) as reader:
        assert "waiting for it" in reader.stderr.readline()
        publish("first")
        node.kill()
        node.start()
        publish("after a restart")
        for payload in ("rubbish", '{"source":"from another program"}'):
            request(node.port, "ldv.s.0", payload)
        assert "another program" in reader.stdout.readline()
        request(node.port, "$JS.API.STREAM.DELETE.s")
        publish("in a new stream")
        reader.send_signal(signal.SIGINT)
        assert reader.wait() == 0


def test_a_message_that_was_sent_again_is_read_once_and_a_missing_one_reported(node):
    launch.output(f"ldvtestsrc sources=1 duration=1 ! ldvnatssink uri={node.uri} stream=s")
    for writer, number in ["a1", "a1", "b1", "a2", "a1", "b2", "a4"]:
        request(node.port, "ldv.s.0", json.dumps({"source": writer + number}),
                f"Ldv-Writer: {writer}\r\nLdv-Number: {number}\r\n")
    result = launch.run(f"{replay(node.uri, 's')} ! {PRINT}")
    assert [json.loads(line)["source"] for line in result.stdout.splitlines()[1:]] == [
        "a1", "b1", "a2", "b2", "a4"]
    assert "missing on every node" in result.stderr


def test_a_live_window_empties_by_the_logs_stamps(node):
    launch.output(f"ldvtestsrc sources=1 duration=1 ! ldvnatssink uri={node.uri} stream=s")
    line = (f"ldvnatssrc uri={node.uri} stream=s rewind=600 ! ldvwindow ttl=1 ! ldvf1"
            " ! ldvnotifysink")
    with launch.running(line) as one, launch.running(line) as other:
        lines = [[json.loads(p.stdout.readline()) for _ in range(2)] for p in (one, other)]
    assert lines[0] == lines[1]
    assert lines[0][1]["removed"] and lines[0][1]["time"] == pytest.approx(lines[0][0]["time"] + 1,
                                                                           abs=1e-5)


def test_mistakes_name_their_cause(node):
    launch.output(f"{RECORDING} ! ldvnatssink uri={node.uri} stream=s")
    request(node.port, "$JS.API.STREAM.CREATE.other", '{"name":"other"}')
    sink = f"{RECORDING} ! ldvnatssink uri={node.uri}"
    for pipeline, cause in [
        (sink, "set stream"),
        (f"{sink} stream=a.b", "letters"),
        (f"{sink} stream=s partitions=2", "partitions=1"),
        (f"{sink} stream=t replicas=3", "replicas"),
        (f"{sink} stream=other", "something else"),
        (f"{sink} stream=s uri=http://127.0.0.1", "no NATS server"),
        (f"{sink} stream=s uri=nats://me:secret@127.0.0.1:{free_port()}", "cannot connect"),
        (f"{replay(node.uri, 's')} ! ldvf2 ! fakesink", "readings, not a view"),
        (f"{replay(node.uri, 's', 'partition=1')} ! fakesink", "no partition 1"),
        (f"{replay(node.uri, 'none')} ! fakesink", "does not exist"),
    ]:
        message = launch.error(pipeline)
        assert cause in message and "secret" not in message


def test_what_is_never_acknowledged_is_an_error(node):
    with launch.running(f"fdsrc ! ldvparse ! ldvnatssink uri={node.uri} stream=s drain-timeout=0.5",
                        stdin=-1, stderr=-1) as writer:
        print('{"source":"a"}', file=writer.stdin, flush=True)
        info = "$JS.API.STREAM.INFO.s"
        wait_for(lambda: request(node.port, info).get("state", {}).get("messages"))
        node.kill()
        told = writer.communicate('{"source":"b"}\n')[1]
        # The node may have stored the first, and died before it said so.
        assert any(f"{count} readings were not acknowledged" in told for count in (1, 2)), told
        assert writer.returncode == 1


def test_tls_with_a_client_certificate_and_a_login(tmp_path):
    for name, host in [("server", "localhost"), ("client", "client")]:
        launch.output(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                       "ec_paramgen_curve:P-256",
                       "-nodes", "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{host}",
                       "-keyout", f"{name}.key", "-out", f"{name}.pem"], cwd=tmp_path)
    with Node(tmp_path, free_port(), "--user", "me", "--pass", "p@ss/word", "--tlsverify",
              "--tlscert", tmp_path / "server.pem", "--tlskey", tmp_path / "server.key",
              "--tlscacert", tmp_path / "client.pem") as node:
        good = (f"tls://me:p%40ss%2Fword@localhost:{node.port} ca-file=server.pem"
                " cert-file=client.pem key-file=client.key")
        launch.output(f"{RECORDING} ! ldvnatssink stream=s uri={good}", cwd=tmp_path)
        assert len(launch.json_lines(f"{replay(good, 's')} ! {PRINT}", cwd=tmp_path)) == 10_000
        for right, wrong in [("p%40ss", "guess"), ("ca-file=server.pem", ""),
                             ("localhost", "127.0.0.1"),
                             ("cert-file=client.pem", "")]:
            message = launch.error(f"{replay(good.replace(right, wrong), 's')} ! fakesink",
                                   cwd=tmp_path)
            assert "cannot connect" in message and "word" not in message


@pytest.mark.patience(90)
def test_a_writer_fails_over_to_nodes_whose_certificates_name_no_address(tmp_path):
    certificate = tmp_path / "server.pem"
    launch.output(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                   "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=server", "-addext",
                   "subjectAltName=DNS:localhost", "-keyout", certificate, "-out", certificate])
    ports = free_ports(6)
    routes = [f"nats://127.0.0.1:{port}" for port in ports[3:]]
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(Node(
            tmp_path, ports[n], "-n", f"n{n}", "--cluster_name", "test", "--cluster", routes[n],
            "--routes", ",".join(routes), "--tls", "--tlscert", certificate, "--tlskey",
            certificate)) for n in range(3)]
        first, last = (f"tls://localhost:{nodes[n].port} ca-file={certificate}" for n in (0, 2))
        writer, reader = (stack.enter_context(launch.running(line, stdin=-1)) for line in (
            f"fdsrc ! ldvparse ! ldvnatssink uri={first} stream=s replicas=3",
            f"ldvnatssrc uri={last} stream=s rewind=3600 ! {PRINT}"))
        print('{"source":"before"}', file=writer.stdin, flush=True)
        assert json.loads(reader.stdout.readline())["source"] == "before"
        nodes[0].kill()
        print('{"source":"after"}', file=writer.stdin, flush=True)
        assert json.loads(reader.stdout.readline())["source"] == "after"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_login_with_a_creds_file(tmp_path, line_end):
    operator, system, account, user, stranger = (Identity(tmp_path, *each) for each in [
        ("operator", "o"), ("account", "system"), ("account", "a"), ("user", "u"), ("user", "x")])
    free = {"subs": -1, "data": -1, "payload": -1}
    limits = free | {name: -1 for name in
                     ("conn", "mem_storage", "disk_storage", "streams", "consumer")}
    (tmp_path / "nats.conf").write_text(json.dumps({
        "operator": operator.vouch_for(operator), "system_account": system.public,
        "resolver": "MEMORY",
        "resolver_preload": {system.public: operator.vouch_for(system),
                             account.public: operator.vouch_for(account, limits=limits)}}))
    for name, seed in [("good", user.seed), ("forged", stranger.seed)]:
        parts = [("NATS USER JWT", account.vouch_for(user, **free)), ("USER NKEY SEED", seed)]
        (tmp_path / name).write_text("".join(
            f"-----BEGIN {title}-----\n{text}\n------END {title}------\n\n"
            for title, text in parts), newline=line_end)
    (tmp_path / "empty").touch()
    with Node(tmp_path, free_port(), "-c", tmp_path / "nats.conf") as node:
        good = f"{node.uri} credentials-file={tmp_path}/good"
        launch.output(f"{RECORDING} ! ldvnatssink stream=s uri={good}")
        assert len(launch.json_lines(f"{replay(good, 's')} ! {PRINT}")) == 10_000
        for option, cause in [("", "Authorization"), ("credentials-file=forged", "Authorization"),
                              ("credentials-file=empty", "JWT"),
                              ("credentials-file=none", "cannot read")]:
            message = launch.error(f"{replay(node.uri, 's', option)} ! fakesink", cwd=tmp_path)
            assert cause in message and stranger.seed not in message


def test_the_script_starts_a_cluster(tmp_path):
    script = [launch.ROOT / "scripts/nats-cluster", tmp_path, 20000 + free_port() % 10000]
    with launch.running(script) as cluster:
        try:
            uri = cluster.stdout.readline().strip()
            writer = f"{RECORDING} ! ldvnatssink uri={uri} stream=s replicas=3"
            wait_for(lambda: launch.run(writer).returncode == 0)
            assert len(launch.json_lines(f"{replay(uri, 's')} ! {PRINT}")) == 10_000
        finally:
            cluster.terminate()
            cluster.wait()

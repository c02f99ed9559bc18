"""ldv sql and ldv channels, with feeds and with HTTP and socket brokers."""

import json
import os
import pty
import re
import socket
import subprocess

import launch
import pytest
from channel_service import ABOVE, FEED, LDV, REPORTS, Broker, fetch, service, sql, stream
from nats_servers import Node
from launch import free_port, wait_for

JAMS = REPORTS + """
CREATE TYPE Camera AS OPEN {id: string, name: string, lat: double, lon: double};
CREATE DATASET Cameras(Camera) PRIMARY KEY id;
CREATE CONTINUOUS PUSH CHANNEL JamsNear(myLat, myLon, km) PERIOD duration("PT10S") {
  SELECT c.name, r.value FROM Reports r, Cameras c
  WHERE c.id = r.source AND is_new(r) AND r.value > 0.65
    AND spatial_distance(create_point(myLat, myLon), create_point(c.lat, c.lon)) < km };
"""


@pytest.fixture
def database(tmp_path):
    return tmp_path / "channels.db"


@pytest.fixture
def broker():
    with Broker() as broker:
        yield broker


def subscribe(database, call, broker="B"):
    return sql(database, f"SUBSCRIBE TO {call} ON {broker}")[0]["subscription"]


def store(database, settings, text):
    path = database.with_suffix(".csv")
    path.write_text(text)
    result = launch.run(f"filesrc location={path} ! ldvparse"
                        f" ! ldvstoresink database={database} {settings}")
    assert result.returncode == 0, result.stderr
    return result.stderr


def once(database, *flags):
    return launch.run([LDV, "channels", database, "--once", *flags])


@pytest.mark.parametrize("kind", ["http", "tcp"])
def test_pipelines_feed_a_channel_whose_results_reach_a_broker(database, broker, kind):
    sql(database, JAMS + f'CREATE BROKER B AT "{getattr(broker, kind)}"')
    first, second, _ = (subscribe(database, f"JamsNear({place}, 5)")
                        for place in ("47.6, -122.3", "47.6, -122.3", "40, -100"))
    store(database, "dataset=Cameras", 'id,name,lat,lon\n7,"I-5, ""Süd""",47.61,-122.3\n'
                                       "far,Far,48,-122.3\nfree,Free,47.6,-122.3\n")
    warning = store(database, "dataset=Reports",
                    "source,value\nbroken,\n7,0.8\nfar,0.9\nfree,0.1\n")
    assert '"broken" does not fit the type Report: value is missing' in warning

    assert once(database).returncode == once(database).returncode == 0
    [batch] = broker.batches
    assert list(batch) == ["id", "channel", "time", "deliveries"]
    assert batch["deliveries"] == [{"subscriptions": [first, second],
                                    "results": [{"name": 'I-5, "Süd"', "value": 0.8}]}]


def test_the_papers_statements_run_unchanged(database, broker, data):
    paper = data.parent / "papers/big-active-data.txt"
    if not paper.exists():
        pytest.skip("the paper is not beside LDV_DATA")
    figures = re.findall(r"```\n(.*?)```", paper.read_text(), re.S)
    sql(database, "".join(figures) + f'CREATE BROKER EmailBroker AT "{broker.http}"')
    [nearest] = sql(database, re.search(r"`(SUBSCRIBE.*)`", paper.read_text())[1])
    within = subscribe(database, "AllStationsNearAddress(34, -117, 25)", "EmailBroker")
    sql(database, "INSERT INTO Stations " + json.dumps([
        {"sid": i, "stationName": f"S{i}", "stationAddress": "", "phoneNumber": "",
         "latitude": 34 + i / 10, "longitude": -117} for i in range(9)]))
    with service(database) as running:
        stream(running.feed_port("PatientsFeed"), json.dumps({
            "patient_FirstName": "", "patient_LastName": "", "patientID": 222, "latitude": 35,
            "longitude": -117}).encode())
        stream(running.feed_port("AvailableApptsFeed"), json.dumps([
            {"sid": i, "NumOfAppts": 3, "eligibilityGroup": "65 and older"}
            for i in range(9)]).encode())
    once(database)
    assert [row["stationName"] for row in broker.results(nearest["subscription"])] == [
        "S8", "S7", "S6", "S5", "S4"]
    assert sorted(row["stationName"] for row in broker.results(within)) == ["S0", "S1", "S2"]


def test_a_feed_counts_what_does_not_fit_and_goes_on(database):
    sql(database, REPORTS + FEED)
    with service(database) as running:
        port = running.feed_port()
        stream(port, b'{"source":"a","value":1}\n{"source":"b","value":"x"}\n{"source":"cut",\n'
                     b'nonsense\n[1]\n{"source":"M\xfcnchen","value":2}{"source":"c","value":3}')
        running.says('the record on line 2 does not fit the type Report: value is "x"')
        status, text = fetch(f"http://127.0.0.1:{port}/", '[{"source":"d","value":4},\n{"value":5}]'
                             .encode("utf-16"))
        assert (status, json.loads(text)["records"], json.loads(text)["refused"]) == (200, 1, 1)
        assert "line 2" in text
        assert fetch(f"http://127.0.0.1:{port}/", b"source,value")[0] == 400
        assert [row["source"] for row in sql(database, "SELECT * FROM Reports ORDER BY value")] == [
            "a", "München", "c", "d"]
        assert sql(database, "SELECT stored, refused FROM ldv_feeds") == [
            {"stored": 4, "refused": 6}]


def test_what_is_declared_meanwhile_starts_and_what_is_stopped_ends(database, broker):
    sql(database, REPORTS)
    with service(database) as running:
        sql(database, FEED + ABOVE + f'CREATE BROKER B AT "{broker.http}"'
                                     ' WITH {"headers": "X-Key: k"}')
        subscription = subscribe(database, "Above(0)")
        port = running.feed_port()
        stream(port, b'{"source":"a","value":1}')
        assert wait_for(lambda: broker.results(subscription)) == [{"source": "a"}]
        assert broker.headers["X-Key"] == "k"
        sql(database, "STOP FEED F")
        wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", port)) != 0)


def test_a_dead_broker_or_a_bad_channel_delays_no_other(database, broker):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sql(database, REPORTS + FEED + ABOVE + f"""
            CREATE BROKER Dead AT "http://127.0.0.1:{silent.getsockname()[1]}"
              WITH {{"timeout": 1000}};
            CREATE BROKER Mute AT "tcp://127.0.0.1:{silent.getsockname()[1]}"
              WITH {{"timeout": 1000}};
            CREATE BROKER B AT "{broker.http}";
            CREATE CHANNEL Endless() PERIOD duration("PT1S") {{
              WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n }};
            CREATE CHANNEL Broken() PERIOD duration("PT1S") {{ SELECT json('{{') }};
            SUBSCRIBE TO Endless() ON B; SUBSCRIBE TO Broken() ON B;
            SUBSCRIBE TO Above(0) ON Dead; SUBSCRIBE TO Above(0) ON Mute""")
        subscription = subscribe(database, "Above(0)")
        with service(database, "--timeout", "1000") as running:
            for count in (1, 2, 3):
                stream(running.feed_port(), b'{"source":"a","value":1}')
                wait_for(lambda: len(broker.results(subscription)) == count)
            running.says("channel Broken: malformed JSON")
        silent.shutdown(socket.SHUT_RDWR)
        result = once(database, "--timeout", "0.1")
    assert result.returncode == 1
    assert "channel Endless: its query ran for more than 0.1 s" in result.stderr
    assert "broker Dead: cannot deliver" in result.stderr
    assert sql(database, "SELECT count(*) AS n FROM ldv_outbox") == [{"n": 6}]


def test_a_refused_batch_comes_again_with_the_same_id(database, broker):
    sql(database, REPORTS + ABOVE + f"""CREATE BROKER B AT "{broker.http}";
        SUBSCRIBE TO Above(0) ON B; UPSERT INTO Reports {{"source": "a", "value": 1}}""")
    broker.status = 503
    assert "HTTP 503" in once(database).stderr
    broker.status = 200
    assert once(database).returncode == 0
    assert broker.batches == broker.refused[:1]


def test_a_pull_channels_results_are_fetched_from_the_site(database, broker):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site = f"http://127.0.0.1:{probe.getsockname()[1]}"
    sql(database, REPORTS + ABOVE.replace("PUSH", "PULL") + f"""
        CREATE BROKER B AT "{broker.http}" WITH {{"site": "{site}"}};
        SUBSCRIBE TO Above(0) ON B; UPSERT INTO Reports {{"source": "a", "value": 1}}""")
    with service(database) as running:
        running.says("its pages are at")
        [entry] = wait_for(lambda: broker.batches)[0]["deliveries"]
        assert (entry["count"], "results" in entry) == (1, False)
        assert fetch(f"{site}/results/{entry['result']}") == (200, '{"results":[{"source":"a"}]}\n')
        assert fetch(f"{site}/results/0")[0] == fetch(site)[0] == 404


def test_a_database_of_history_opens_whole_and_serves_channels(database, broker):
    store(database, "mode=append", "source,time,value,city\na,1,0.9,Oslo\na,2,0.1,Oslo\n")
    exported = launch.output([LDV, "export", database])
    sql(database, f"""CREATE BROKER B AT "{broker.http}";
        CREATE CHANNEL Worse(town) PERIOD duration("PT1S") {{
          SELECT time, value FROM readings r WHERE is_new(r) AND city = town
            AND value > (SELECT avg(value) FROM readings o WHERE o.source = r.source) }}""")
    subscription = subscribe(database, "Worse('Oslo')")
    assert launch.output([LDV, "export", database]) == exported
    store(database, "mode=append", "source,time,value,city\na,3,0.8,Oslo\na,4,0.2,Oslo\n")
    once(database)
    assert broker.results(subscription) == [{"time": 3, "value": 0.8}]
    assert sql(database, "SELECT count(*) AS n FROM readings") == [{"n": 4}]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_statements_read_the_same_however_they_were_saved(database, encoding):
    result = subprocess.run([LDV, "sql", database], capture_output=True, env=launch.ENVIRONMENT,
                            input="-- é\r\nSELECT 'é' AS e;\r\nSELECT nope".encode(encoding))
    assert (result.returncode, json.loads(result.stdout)) == (1, {"e": "é"})
    assert result.stderr.startswith(b"ldv: line 3: no such column: nope")


def test_a_terminal_gets_a_table_without_the_datas_control_codes(database):
    screen, terminal = pty.openpty()
    subprocess.run([LDV, "sql", database, "SELECT 'a' || char(27) AS name, 1 AS n"
                    " UNION ALL SELECT 'longer', 22"], stdout=terminal, env=launch.ENVIRONMENT)
    assert os.read(screen, 1000).decode().splitlines() == ["name    n", "a?      1", "longer  22"]


def test_a_missing_database_is_not_made_by_running_it(database):
    assert "does not exist" in launch.error([LDV, "channels", database])
    assert not database.exists()


def test_workers_fed_from_one_log_split_the_subscriptions(tmp_path, broker):
    with Node(tmp_path, free_port()) as node:
        launch.output(f"fdsrc ! ldvparse ! ldvnatssink uri={node.uri} stream=s",
                      stdin='{"source":"a","value":100}')
        parts = []
        for part in range(3):
            database = tmp_path / f"{part}.db"
            ids = [row["subscription"] for row in sql(
                database, REPORTS + f'''CREATE BROKER B AT "{broker.http}";
                CREATE CONTINUOUS PUSH CHANNEL Over(x) PERIOD duration("PT1S") {{
                  SELECT r.source FROM Reports r WHERE is_new(r) AND r.value > x }};'''
                + "".join(f"SUBSCRIBE TO Over({n}) ON B;" for n in range(30)))]
            launch.output(f"ldvnatssrc uri={node.uri} stream=s rewind=600 follow=false"
                          f" ! ldvstoresink database={database} dataset=Reports")
            assert once(database, "--partition", part, "--partitions", 3).returncode == 0
            parts.append([subscription for delivery in broker.batches[part]["deliveries"]
                          for subscription in delivery["subscriptions"]])
    assert sorted(sum(parts, [])) == sorted(ids)
    assert "serves partition 2" in once(database, "--partition", 0, "--partitions", 3).stderr

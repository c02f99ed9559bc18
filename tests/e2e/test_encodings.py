"""Text in the encodings of other scripts, wherever users bring it."""

import json
import subprocess

import pytest

import launch
from channel_service import FEED, REPORTS, fetch, service, sql

LDV = launch.BUILD / "tools/ldv"
URL = "http://127.0.0.1/~roads/1.jpg"
in_each_encoding = pytest.mark.parametrize("encoding, name", [
    ("windows-1251", "Крымский мост"), ("ISO-8859-2", "Łódź Północ"), ("Shift_JIS", "東京 表参道")])


def documents(encoding, record):
    """Each format's bytes, and the encoding that has to be named for them."""
    attributes = " ".join(f'{field}="{value}"' for field, value in record.items())
    xml = f'<?xml version="1.0" encoding="{encoding}"?><all><one {attributes}/></all>'
    yield xml.encode(encoding), ""
    yield json.dumps([record], ensure_ascii=False).encode(encoding), encoding
    yield f"{','.join(record)}\r\n{','.join(record.values())}\r\n".encode(encoding), encoding


@in_each_encoding
def test_readings(tmp_path, encoding, name):
    for content, named in documents(encoding, {"source": name, "value": "3"}):
        (tmp_path / "file").write_bytes(content)
        setting = named and f"encoding={named}"
        assert launch.json_lines(f"filesrc location={tmp_path}/file ! ldvparse {setting}"
                                 " ! ldvenc ! fdsink") == [{"source": name, "value": 3}]


@in_each_encoding
def test_catalogues(tmp_path, encoding, name):
    for content, named in documents(encoding, {"id": "a", "name": name, "url": URL}):
        (tmp_path / "file").write_bytes(content)
        flags = ["--encoding", named] if named else []
        [camera] = launch.json_lines([LDV, "cameras", "list", tmp_path / "file", *flags])
        assert (camera["name"], camera["url"]) == (name, URL)


@in_each_encoding
def test_statements_and_feeds(tmp_path, encoding, name):
    database = tmp_path / "db"
    printed = subprocess.check_output([LDV, "sql", database, "--encoding", encoding],
                                      input=f"SELECT '{name}' AS name".encode(encoding),
                                      env=launch.ENVIRONMENT)
    assert json.loads(printed) == {"name": name}

    sql(database, REPORTS + FEED.replace("{", f'{{"encoding": "{encoding}", '))
    with service(database) as running:
        record = f'{{"source":"{name}","value":1}}'.encode(encoding)
        assert fetch(f"http://127.0.0.1:{running.feed_port()}/", record)[0] == 200
    assert sql(database, "SELECT source FROM Reports") == [{"source": name}]


def test_an_unknown_encoding_is_refused_before_anything_is_read(tmp_path):
    for command in ["fakesrc ! ldvparse encoding=klingon ! fakesink",
                    "ldvcamsrc catalog=http://127.0.0.1:1/ encoding=klingon ! fakesink",
                    [LDV, "sql", tmp_path / "db", "--encoding", "klingon", "SELECT 1"]]:
        assert 'there is no encoding "klingon"' in launch.error(command)

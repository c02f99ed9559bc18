"""The scripts of pipelines/authorities, and the same by name in `ldv watch`, on stand-ins."""

import json
import shlex
import subprocess

import pytest

from camera_server import DIRECT, Server, camera, status
from launch import BUILD, ROOT, running, wait_for

LDV = BUILD / "tools/ldv"
SCRIPTS = sorted((ROOT / "pipelines/authorities").iterdir())
PLAIN = {name: value for name, value in DIRECT.items()
         if name not in ("CATALOG", "PICTURES", "KEY", "DISTRICT")}


def ended(command, variables, cwd=None):
    with running(command, env=PLAIN | variables, stderr=subprocess.PIPE, cwd=cwd) as process:
        return *process.communicate(), process.returncode


def properties(words, element):
    words = words[words.index(element) + 1:]
    pairs = (word.split("=", 1) for word in words[:words.index("!")])
    return {name: value.strip('"') for name, value in pairs}


def watch_line(*arguments, variables=None, cwd=None):
    out, warnings, _ = ended([LDV, "watch", *arguments, "--print-pipeline"], variables or {}, cwd)
    assert warnings == ""
    return shlex.split(out)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_a_script_polls_the_cameras_that_are_in_service(script):
    with Server({"/a.jpg": camera}) as server:
        records = [{"filename": name, "image": f"{server.url}/{name}", "active": name == "a.jpg"}
                   for name in ("off.jpg", "a.jpg")]
        server.routes["/list"] = status(200, json.dumps(records).encode())
        stand_in = {"CATALOG": server.url + "/list", "PICTURES": server.url}
        assert ended([script, "num-buffers=1", "timeout=100"], stand_in)[1:] == ("", 0)
        assert set(server.requests) == {"/list", "/a.jpg"}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_watch_does_by_name_what_the_script_does(tmp_path, script):
    (tmp_path / "gst-launch-1.0").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "gst-launch-1.0").chmod(0o755)
    variables = {"KEY": "k3y", "DISTRICT": "7"}
    scripted = ended([script], variables | {"PATH": f"{tmp_path}:{PLAIN['PATH']}"})[0].splitlines()
    named = watch_line(script.name, variables=variables)
    source = properties(named, "ldvcamsrc")
    del source["overrides"], source["state-dir"], source["start-time"]
    source.pop("timezone", None)
    assert source == properties(scripted, "ldvcamsrc")
    assert properties(named, "ldvcongestion").get("frozen-after") == properties(
        scripted, "ldvcongestion").get("frozen-after")


def test_a_flag_and_a_file_come_before_an_authority(tmp_path):
    (tmp_path / "city.toml").write_text('catalog = "london"\n')
    source = properties(watch_line("city.toml", "--interval", "5m", cwd=tmp_path), "ldvcamsrc")
    assert source["interval"] == "300" and source["catalog"].startswith("https://api.tfl.gov.uk/")
    (tmp_path / "london").write_text("id,url\na,a.jpg\n")
    for target in ("london", "city.toml"):
        source = properties(watch_line(target, cwd=tmp_path), "ldvcamsrc")
        assert source["catalog"] == f"{tmp_path}/london" and "interval" not in source


def test_a_missing_key_and_an_unknown_name_are_explained():
    assert "Set the variable KEY" in ended([LDV, "watch", "utah", "--print-pipeline"], {})[1]
    assert "california, finland, london" in ended([LDV, "watch", "londn"], {})[1]


def test_finland_names_itself_and_finds_the_presets_of_its_stations(tmp_path):
    def station(name, status, *presets):
        return {"type": "Feature", "id": name, "geometry": {"coordinates": [24.1, 60.1, 0]},
                "properties": {"id": name, "name": "Road " + name, "collectionStatus": status,
                               "presets": [{"id": f"{name}0{n}", "inCollection": on}
                                           for n, on in enumerate(presets)]}}

    stations = [station("C1", "GATHERING", False, True), station("C2", "REMOVED_TEMPORARILY", True),
                station("C3", "GATHERING", True)]
    with Server({"/list": status(200, json.dumps({"features": stations}).encode())}) as server, \
            Server({"/C101.jpg": camera, "/C300.jpg": camera}) as pictures:
        stand_in = {"CATALOG": server.url + "/list", "PICTURES": pictures.url}
        with running([LDV, "watch", "finland", "--port", "0", "--state-dir", tmp_path],
                     env=PLAIN | stand_in, stderr=subprocess.DEVNULL):
            wait_for(lambda: all(pictures.requests[path] for path in pictures.routes))
    assert set(pictures.requests) == {"/C101.jpg", "/C300.jpg"}
    for request in server.requests["/list"] + pictures.requests["/C101.jpg"]:
        assert request.headers["Digitraffic-User"] == "gst-ldv"

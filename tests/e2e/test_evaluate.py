"""ldv cameras evaluate, the property `model`, and scripts/train on a user's own cameras."""

import json
import subprocess

import launch
import pytest
from PIL import Image

LDV = launch.BUILD / "tools/ldv"
BUILTIN = launch.ROOT / "lib/vision/image/builtin.model"
DENSITIES = [0.1] * 8 + [0.9] * 4


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """The folder `cameras`, with the stills of `bridge`, whose last four are a jam, and a clip."""
    folder = tmp_path_factory.mktemp("city")
    (folder / "cameras/bridge").mkdir(parents=True)
    size = "video/x-raw,width=320,height=240"
    for density in set(DENSITIES):
        launch.output(f"ldvroadsrc density={density} num-buffers={DENSITIES.count(density)}"
                      f" ! {size},framerate=1/30 ! jpegenc ! multifilesink"
                      f" location=cameras/bridge/%d.jpg index={DENSITIES.index(density)}",
                      cwd=folder)
    launch.output(f"ldvroadsrc density=0.9 speed=5 num-buffers=25 ! {size},framerate=5/1 ! jpegenc"
                  " ! avimux ! filesink location=cameras/tunnel.avi", cwd=folder)
    return folder


def evaluate(city, folder, labels, *options):
    (folder / "labels.csv").write_bytes(labels if isinstance(labels, bytes) else labels.encode())
    return launch.run([LDV, "cameras", "evaluate", city / "cameras", "labels.csv", *options],
                      cwd=folder)


def labelled(jam):
    return "camera,file,label\n" + "".join(
        f"bridge,{number}.jpg,{jam if density > 0.5 else 'clear'}\n"
        for number, density in enumerate(DENSITIES))


def test_a_table_for_each_camera_and_for_all(city, tmp_path):
    labels = labelled("jam") + "tunnel,tunnel.avi,high\nbridge,x,unusable\n"
    result = evaluate(city, tmp_path, labels)
    tables = [[*map(str.split, table.splitlines())] for table in result.stdout.split("\n\n")]
    assert [" ".join(table[0]) for table in tables] == [
        "bridge: 8 of 8 right", "tunnel: 1 of 1 right", "All cameras: 9 of 9 right"]
    assert tables[2][2:] == [["low", "4", "0", "0", "0"], ["high", "0", "0", "5", "0"]]
    assert '"unusable": 1' in result.stderr and "Left out: 4 " in result.stderr
    assert result.returncode == 0 and not (tmp_path / "mistakes.png").exists()


def test_mistakes_are_drawn(city, tmp_path):
    result = evaluate(city, tmp_path, labelled("clear") + "tunnel,,low\n")
    assert "All cameras: 4 of 9 right" in result.stdout and "clear-at" not in result.stdout
    with Image.open(tmp_path / "mistakes.png") as sheet:
        assert sheet.size == (4 * 320, 2 * 278) and sheet.crop((0, 278, 320, 518)).entropy() > 4


def test_the_suggested_scale_does_what_it_says(city, tmp_path):
    overrides = tmp_path / "overrides.json"
    overrides.write_text('{"bridge": {"clear-at": 0.98, "jam-at": 1}}')
    advice = evaluate(city, tmp_path, labelled("jam"), "--overrides", overrides).stdout
    assert "bridge: 4 of 8 right" in advice
    assert "With clear-at=0 and jam-at=1, 8 would be right." in advice


def test_a_recorded_stream_and_an_outage_at_the_start(city, tmp_path):
    launch.output(f"ldvcamsrc catalog={city}/cameras record-dir=recording ! fakesink", cwd=tmp_path)
    stills, frames = (sorted((tmp_path / "recording" / name).iterdir())
                      for name in ("bridge", "tunnel"))
    stills[1].write_bytes(b"")
    (tmp_path / "labels.csv").write_text(
        f"camera,file,label\nbridge,{stills[4].name},low\nbridge,{stills[5].name},low\n"
        f"tunnel,{frames[2].name},high\n")
    rows = launch.json_lines([LDV, "cameras", "evaluate", "recording", "labels.csv", "--json"],
                             cwd=tmp_path)
    assert [(row["file"], row["level"]) for row in rows] == [(stills[5].name, "low"),
                                                             (frames[2].name, "high")]


def test_labels_as_a_spreadsheet_saves_them(city, tmp_path):
    typed = labelled(" JAM ").replace("camera,file,label", "Camera,File,My Label")
    typed = typed.replace(",", ";").replace("bridge;", "bridge;bridge\\").replace("\n", "\r\n")
    plain = evaluate(city, tmp_path, labelled("jam"), "--json").stdout
    assert evaluate(city, tmp_path, typed.encode("utf-16"), "--json").stdout == plain
    assert [json.loads(line)["level"] for line in plain.splitlines()] == ["low"] * 4 + ["high"] * 4


@pytest.mark.parametrize("labels, cause", [
    ("camera,file,verdict\nbridge,5.jpg,jam\n", "needs the columns camera, file and label"),
    ("camera,file,label\nbrige,5.jpg,jam\n", 'line 2 names "brige", which is not a camera'),
    ("camera,file,label\nbridge,55.jpg,jam\n", 'line 2 names the file "55.jpg"'),
    ("camera,file,label\nbridge,5.jpg,jam\nbridge,5.jpg,low\n", "line 3 gives a file a second"),
    ("camera,file,label\nbridge,5.jpg,stau\n", "no row with a known label")])
def test_bad_labels_are_refused(city, tmp_path, labels, cause):
    result = evaluate(city, tmp_path, labels)
    assert result.returncode == 1 and cause in result.stderr


def values(city, model):
    return [reading["value"] for reading in launch.json_lines(
        f"ldvcamsrc uri={city}/cameras/bridge ! ldvcongestion model={model}"
        " ! ldvenc ! fdsink sync=false")][4:]


def test_the_model_is_built_in_or_none_or_a_file(city, tmp_path):
    assert values(city, BUILTIN) == values(city, "builtin") != values(city, "none")
    assert BUILTIN.stat().st_size < 1_000_000
    (tmp_path / "cut.model").write_bytes(BUILTIN.read_bytes()[:-1000])
    assert '"cut.model": it is damaged or cut short' in launch.error(
        "ldvroadsrc num-buffers=1 ! ldvcongestion model=cut.model ! fakesink", cwd=tmp_path)


@pytest.mark.skipif(launch.SANITIZED, reason="Python loads the library that it measures with")
def test_training_on_ones_own_labels_moves_the_score_towards_them(city, tmp_path):
    (tmp_path / "labels.csv").write_text(labelled("busy").replace("11.jpg,busy", "11.jpg,jam"))
    environment = {**launch.ENVIRONMENT, "LDV_BUILD": str(launch.BUILD), "LDV_DATA": ""}
    subprocess.run([launch.ROOT / "scripts/train", "own.model", "--cameras", city / "cameras",
                    "labels.csv"], cwd=tmp_path, env=environment, check=True)
    own, builtin = values(city, tmp_path / "own.model"), values(city, "builtin")
    assert max(own[:4]) < 0.35 <= min(own[4:])
    assert all(mine < theirs for mine, theirs in zip(own[4:], builtin[4:]))

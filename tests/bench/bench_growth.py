"""How CPU time and peak memory grow when each kind of job is made ten times as large.

A job is run at size 1, at a usual size and at ten times that. The first is taken off the others,
so a job that is linear gives 10, and one that is quadratic 100.
"""

import contextlib
import io
import json
import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image

from measure import BUILD, Cost, launch_command, measure, print_table

LDV = str(BUILD / "tools/ldv")
MEGABYTE = 1e6
NOISE = MEGABYTE
VIEW = "ldvwindow ttl=1000000 ! ldvf1"
DATASET = """CREATE TYPE T AS OPEN {source: string, value: double};
CREATE ACTIVE DATASET D(T) PRIMARY KEY source;
"""

Command = list[str]
Text = Callable[[int], Iterable[str]]
# Writes the input for a size into the current folder, and gives the command.
Job = Callable[[int], Command]


def written(lines: Iterable[str]) -> str:
    with open("input", "w") as file:
        file.writelines(line + "\n" for line in lines)
    return file.name


def parsed(text: Text, chain: str = "fakesink", properties: str = "") -> Job:
    return lambda size: launch_command(
        f"filesrc location={written(text(size))} ! ldvparse {properties} ! {chain}")


def piped(text: Text) -> Job:
    """In the small pieces that a pipe or a socket gives."""
    return lambda size: launch_command(
        f"filesrc location={written(text(size))} ! queue ! ldvparse ! fakesink")


def encoded(text: Text, chain: str) -> Job:
    """Reads what `chain` has made of the text."""
    def job(size: int) -> Command:
        measure(parsed(text, f"{chain} ! filesink location=encoded")(size))
        return launch_command("filesrc location=encoded ! ldvparse ! fakesink")
    return job


def value(i: int) -> float:
    return i * 7919 % 1000 / 1000


def table(rows: int, sources: int = 100) -> Iterable[str]:
    yield "source,time,value,district"
    for i in range(rows):
        yield f"s{i % sources},{i // 100},{value(i)},d{i % sources // 4}"


def distinct(sources: int) -> Iterable[str]:
    return table(sources, sources)


def shuffled(rows: int) -> Iterable[str]:
    header, *lines = table(rows)
    random.Random(0).shuffle(lines)
    return [header, *lines]


def doubtful_dates(rows: int) -> Iterable[str]:
    return ["source,time,value", *(f"s{i % 100},01/02/2026 10:00,1" for i in range(rows)),
            "s0,13/02/2026 10:00,1"]


def wide(columns: int) -> Iterable[str]:
    yield "time" + "".join(f",s{i}" for i in range(columns))
    yield from (str(time) + ",0.5" * columns for time in range(50))


def fields(count: int) -> dict[str, int]:
    return {f"field{i}": i for i in range(count)}


def readings(count: int, attributes: int = 0) -> list[dict[str, object]]:
    more = fields(attributes)
    return [{"source": f"s{i % 100}", "time": i, "value": value(i)} | more for i in range(count)]


def json_lines(count: int) -> Iterable[str]:
    return (f'{{"source":"s{i % 100}","time":{i},"value":{value(i)}}}' for i in range(count))


def with_attributes(count: int) -> Iterable[str]:
    return map(json.dumps, readings(1500, count))


def changing_names(count: int) -> Iterable[str]:
    return (json.dumps(reading | {f"field{i}": 1}) for i, reading in enumerate(readings(count)))


def half_of_the_attributes(count: int) -> Iterable[str]:
    return map(json.dumps, readings(1, count) + readings(500, count // 2))


def inherited(count: int) -> Iterable[str]:
    return [json.dumps(fields(count) | {"readings": readings(2000)})]


def json_map(count: int) -> Iterable[str]:
    return [json.dumps({f"s{i}": {"value": value(i)} for i in range(count + 1)})]


def xml_records(records: Iterable[dict[str, object]]) -> Iterable[str]:
    for record in records:
        yield "<r>" + "".join(f"<{name}>{cell}</{name}>" for name, cell in record.items()) + "</r>"


def xml_attributes(count: int) -> Iterable[str]:
    attributes = " ".join(f'{name}="1"' for name in fields(count))
    return [f'<r source="s" value="1" {attributes}/>'] * 200


def feed(items: int) -> Iterable[str]:
    return ["<rss><channel><title>News</title>",
            *(f"<item><guid>{i}</guid><title>Item {i}</title></item>" for i in range(items)),
            "</channel></rss>"]


def long_cells(piece: str) -> Text:
    return lambda size: ["source,value,note", *[f's,1,"{piece * (size // len(piece) + 1)}"'] * 10]


def long_json_lines(size: int) -> Iterable[str]:
    return [json.dumps({"source": "s", "value": 1, "note": "x" * size})] * 10


def filtered(where: Callable[[int], str]) -> Job:
    return lambda size: parsed(lambda _: table(30_000),
                               f'ldvwindow where="{where(size)}" ! fakesink')(size)


def joined(text: Text) -> Job:
    return parsed(text, "ldvwindow ttl=1000000 ! tee name=t ! queue ! ldvf1 ! j.left"
                        " t. ! queue ! ldvf1 op=max ! j.right ldvjoin name=j ! fakesink")


def cameras(count: int) -> list[dict[str, object]]:
    return [{"id": f"c{i}", "name": f"Road {i} at the bridge", "lat": 47 + value(i),
             "lon": -122 - value(i + 1), "url": f"http://127.0.0.1/{i}.jpg"} for i in range(count)]


def as_csv(records: list[dict[str, object]]) -> Iterable[str]:
    return [",".join(records[0]), *(",".join(map(str, record.values())) for record in records)]


def geojson(count: int) -> Iterable[str]:
    return [json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": camera,
         "geometry": {"type": "Point", "coordinates": [camera.pop("lon"), camera.pop("lat")]}}
        for camera in cameras(count)]})]


def kml(count: int) -> Iterable[str]:
    return ["<kml><Document>", *(
        f"<Placemark><name>{camera['name']}</name><description>&lt;img src='{camera['url']}'&gt;"
        f"</description><Point><coordinates>{camera['lon']},{camera['lat']}</coordinates></Point>"
        "</Placemark>" for camera in cameras(count)), "</Document></kml>"]


def listed(text: Text) -> Job:
    return lambda size: [LDV, "cameras", "list", written(text(size))]


def stills(count: int) -> Command:
    Path("stills").mkdir()
    for i in range(count):
        picture = io.BytesIO()
        Image.frombytes("L", (64, 48), random.Random(i).randbytes(64 * 48)).save(picture, "JPEG")
        Path(f"stills/{i}.jpg").write_bytes(picture.getvalue())
    return launch_command("ldvcamsrc uri=stills ! ldvcongestion ! fakesink")


def afresh(command: Command, stdin: str = "/dev/null") -> Command:
    """Each run starts with no database."""
    return ["sh", "-c", f'rm -f db db-*; exec "$@" <{stdin}', "sh", *command]


def stored(text: Text) -> Job:
    job = parsed(text, "ldvstoresink database=db mode=append")
    return lambda size: afresh(job(size))


def exported(text: Text, *flags: str) -> Job:
    def job(size: int) -> Command:
        measure(stored(text)(size))
        return [LDV, "export", "db", *flags]
    return job


def sql(text: Text) -> Job:
    return lambda size: afresh([LDV, "sql", "db"], written([DATASET, *text(size)]))


def records(count: int) -> list[str]:
    return [json.dumps({"source": f"s{i}", "value": value(i)}) for i in range(count)]


def subscriptions(count: int) -> Iterable[str]:
    return ['CREATE BROKER B AT "http://127.0.0.1:1/";',
            'CREATE CHANNEL C(x) PERIOD duration("PT1S") {SELECT * FROM D d WHERE d.value > x};',
            "BEGIN;", *(f"SUBSCRIBE TO C({i}) ON B;" for i in range(count)), "COMMIT;"]


JOBS: list[tuple[str, int, Job]] = [
    ("CSV: rows", 100_000, parsed(table)),
    ("CSV: rows, through a view", 50_000,
     parsed(table, "ldvwindow ! ldvf1 ! ldvf2 op=top:20% ! ldvnotifysink delta=0.05")),
    ("CSV: rows, with sort=true", 50_000, parsed(shuffled, properties="sort=true")),
    ("CSV: rows with dates in doubt", 50_000, parsed(doubtful_dates)),
    ("CSV: columns, with layout=wide", 5000, parsed(wide, properties="layout=wide")),
    ("CSV: bytes of a cell, piped", 300_000, piped(long_cells("x"))),
    ("CSV: bytes of a cell of many lines, piped", 300_000, piped(long_cells('a ""b""\n'))),
    ("CSV: attributes, half of them absent", 100,
     encoded(half_of_the_attributes, "ldvenc format=csv")),
    ("JSON: lines", 200_000, parsed(json_lines)),
    ("JSON: lines, each with a new field", 6000, parsed(changing_names, "ldvenc ! fakesink")),
    ("JSON: bytes of a line, piped", 300_000, piped(long_json_lines)),
    ("JSON: attributes", 100, parsed(with_attributes, f"{VIEW} ! ldvenc format=csv ! fakesink")),
    ("JSON: readings in a document", 20_000, parsed(lambda size: [json.dumps(readings(size))])),
    ("JSON: members of a map", 20_000, parsed(json_map, properties="source-field=key")),
    ("JSON: inherited fields", 100, parsed(inherited)),
    ("JSON: documents", 5000,
     parsed(lambda size: [json.dumps({"data": readings(3)}, indent=1)] * size)),
    ("XML: readings in a document", 10_000,
     parsed(lambda size: ["<all>", *xml_records(readings(size)), "</all>"])),
    ("XML: documents", 5000, parsed(lambda size: xml_records(readings(size)))),
    ("XML: attributes", 100, parsed(xml_attributes)),
    ("RSS: items", 10_000, parsed(feed)),
    ("Binary: sources", 50_000, encoded(distinct, "ldvenc format=binary")),
    ("Reading a view: rows", 10_000, encoded(distinct, f"{VIEW} ! ldvenc")),
    ("Reading a view: attributes", 100, encoded(with_attributes, f"{VIEW} ! ldvenc")),
    ("View: sources", 30_000, parsed(distinct, f"{VIEW} ! ldvf2 op=top:20% ! ldvnotifysink")),
    ("View: readings in the window", 50_000, parsed(table, f"{VIEW} op=median ! fakesink")),
    ("View: groups", 30_000, parsed(distinct, f"{VIEW} ! ldvf2 op=max group-by=source ! fakesink")),
    ("where: terms", 100,
     filtered(lambda size: " OR ".join(f"value = {i * 2}" for i in range(size)))),
    ("Join: sources", 20_000, joined(distinct)),
    ("Join: attributes", 100, joined(with_attributes)),
    ("Alerts: sources", 20_000, parsed(distinct, f"{VIEW} ! ldvalert for=5 ! fakesink")),
    ("Baselines: sources", 10_000, parsed(distinct, "ldvbaseline ! fakesink")),
    ("Catalogue: CSV", 4000, listed(lambda size: as_csv(cameras(size)))),
    ("Catalogue: JSON", 4000, listed(lambda size: [json.dumps(cameras(size))])),
    ("Catalogue: GeoJSON", 2000, listed(geojson)),
    ("Catalogue: XML", 2000, listed(lambda size: ["<a>", *xml_records(cameras(size)), "</a>"])),
    ("Catalogue: KML", 2000, listed(kml)),
    ("Catalogue: columns", 90,
     listed(lambda size: as_csv([camera | fields(size) for camera in cameras(600)]))),
    ("Stills in a folder", 50, stills),
    ("History: readings", 20_000, stored(table)),
    ("History: sources", 5000, stored(distinct)),
    ("Export: readings", 20_000, exported(table)),
    ("Export: sources, with --every", 5000, exported(distinct, "--every", "1m")),
    ("Export: attributes", 100, exported(with_attributes)),
    ("ldv sql: statements", 1000,
     sql(lambda size: ["BEGIN;", *(f"INSERT INTO D {one};" for one in records(size)), "COMMIT;"])),
    ("ldv sql: records in an INSERT", 10_000,
     sql(lambda size: ["INSERT INTO D [", ",\n".join(records(size)), "];"])),
    ("ldv sql: subscriptions", 5000, sql(subscriptions)),
]


def cost_of(job: Job, size: int, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return measure(job(size), repeats=repeats)


def row(name: str, size: int, job: Job) -> list[str]:
    least, usual, large = cost_of(job, 1, 5), cost_of(job, size, 5), cost_of(job, 10 * size, 2)
    seconds = [cost.cpu_seconds - least.cpu_seconds for cost in (usual, large)]
    peaks = [cost.peak_bytes - least.peak_bytes for cost in (usual, large)]
    return [name, f"{size:,}", f"{seconds[1]:.2f}",
            f"{seconds[1] / seconds[0]:.1f}" if seconds[0] > 0.003 else "too quick",
            f"{peaks[1] / MEGABYTE:.0f}",
            f"{peaks[1] / peaks[0]:.1f}" if peaks[0] > NOISE else "too small"]


def run() -> None:
    print_table(["Job", "Usual", "CPU s at 10×", "Ratio", "MB at 10×", "Ratio"],
                [row(*job) for job in JOBS])

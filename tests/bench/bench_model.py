"""Readings per CPU second through window, f1, f2 and sink on one core, beside DuckDB."""

import json
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import Unavailable, launch_command, measure, output_folder, print_table

TTL = 10
ROUNDS = 3
# The second at which the two answers are compared.
CHECK_AT = TTL + 1


@dataclass(frozen=True)
class Recording:
    sources: int
    rate: int
    seconds: int

    def write(self, path: Path) -> Path:
        """In the format that the file is named after."""
        measure(launch_command(
            f"ldvtestsrc sources={self.sources} rate={self.rate} duration={self.seconds}"
            f" ! ldvenc format={path.suffix[1:]} ! filesink location={path}"))
        return path

    def speed(self, cpu_seconds: float) -> float:
        """In millions of readings a second."""
        return self.sources * self.rate * self.seconds / cpu_seconds / 1e6


def view(path: Path, step: int, sink: str) -> list[str]:
    return launch_command(f"filesrc location={path} ! ldvparse ! ldvwindow ttl={TTL} step={step}"
                          f" ! ldvf1 op=average ! ldvf2 op=top:20% ! ldvnotifysink {sink}")


def our_seconds(path: Path, step: int) -> float:
    return measure(view(path, step, "delta=0.05 location=/dev/null"), cores=1).cpu_seconds


def our_answer(path: Path) -> float:
    """The sum of the view's values at CHECK_AT."""
    copy: dict[str, float] = {}
    for line in measure(view(path, 1, "")).output.splitlines()[:CHECK_AT + 1]:
        notification = json.loads(line)
        copy |= {row["source"]: row["value"] for row in notification["set"]}
        for source in notification["removed"]:
            del copy[source]
    return sum(copy.values())


def each_second(readings: str, sources: int) -> str:
    """Our answer with step=1. A ten-second mean is made from one-second sums, which is several
    times quicker than joining each reading to its ten windows."""
    return f"""
        WITH seconds AS (
          SELECT source, ceil(time)::INTEGER AS second, sum(value) AS total, count(*) AS n
          FROM {readings} GROUP BY ALL
        ), means AS (
          SELECT source, second, sum(total) OVER recent / sum(n) OVER recent AS mean FROM seconds
          WINDOW recent AS (PARTITION BY source ORDER BY second RANGE {TTL - 1} PRECEDING)
        )
        SELECT second, max_by(struct_pack(source, mean), mean, {sources // 5}) AS top
        FROM means GROUP BY second"""


# The first half of our work with step=0. SQL has no way to rank anew at each reading that would
# finish, so DuckDB is let off the ranking.
EACH_READING = f"""
    SELECT sum(mean) FROM (
      SELECT avg(value) OVER (PARTITION BY source ORDER BY time RANGE {TTL} PRECEDING) AS mean
      FROM readings)"""


def scan(path: Path) -> str:
    """DuckDB is told the columns' types, which we have to find out."""
    types = "{source: 'VARCHAR', time: 'DOUBLE', value: 'DOUBLE'}"
    if path.suffix == ".csv":
        return f"read_csv('{path}', types={types})"
    return f"read_json('{path}', format='newline_delimited', columns={types})"


def load(csv: Path) -> str:
    """A statement that loads the readings, with numbers for names as our binary format has them."""
    parquet = csv.with_suffix(".parquet")
    measure([find_duckdb(), "-c", "COPY (SELECT time, value, split_part(source, '-', 2)::INTEGER"
             f" AS source FROM {scan(csv)}) TO '{parquet}'"])
    return f"CREATE TABLE readings AS FROM '{parquet}';"


def find_duckdb() -> str:
    prefix = output_folder("duckdb") / "environment"
    found = shutil.which("duckdb") or shutil.which("duckdb", path=prefix / "bin")
    if found is None and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge",
                        "duckdb-cli"], stdout=subprocess.DEVNULL)
        found = shutil.which("duckdb", path=prefix / "bin")
    if found is None:
        raise Unavailable("neither duckdb nor micromamba is on the PATH")
    return found


def duckdb_seconds(query: str, untimed: str = "", answer: float | None = None) -> float:
    """The CPU time of the query alone. It must give `answer`, if there is one."""
    commands = ["SET threads = 1;" + untimed, ".timer on", f"CREATE TEMP TABLE answer AS {query};",
                ".timer off"]
    if answer is not None:
        commands.append("SELECT list_sum([row.mean FOR row IN top]) FROM answer"
                        f" WHERE second = {CHECK_AT};")
    arguments = [word for command in commands for word in ("-c", command)]
    lines = measure([find_duckdb(), "-list", *arguments], cores=1).output.decode().splitlines()
    if answer is not None and not math.isclose(float(lines[-1]), answer):
        raise RuntimeError(f"the answers differ: {answer} and DuckDB's {lines[-1]}")
    # "Run Time (s): real 1.2 user 1.1 sys 0.1"
    [words] = [line.split() for line in lines if line.startswith("Run Time")]
    return float(words[6]) + float(words[8])


def compare(case: str, work: str, recording: Recording, ours: Callable[[], float],
            theirs: Callable[[], float]) -> list[str]:
    """The two take turns, since a shared machine's speed drifts. Each one's best round counts."""
    our_best = their_best = math.inf
    for _ in range(ROUNDS):
        our_best, their_best = min(our_best, ours()), min(their_best, theirs())
    return [case, f"{recording.speed(our_best):.1f}", work, f"{recording.speed(their_best):.1f}",
            f"{their_best / our_best:.2f}"]


def run() -> None:
    find_duckdb()
    with tempfile.TemporaryDirectory() as folder:
        binary, csv, lines = (Path(folder) / name for name in ("a.binary", "a.csv", "a.json"))

        usual = Recording(sources=10_000, rate=10, seconds=100)
        answer = our_answer(usual.write(binary))
        table = load(usual.write(csv))
        loaded = partial(duckdb_seconds, each_second("readings", usual.sources), table, answer)
        rows = [compare(f"step={step}, binary", "each second, loaded", usual,
                        partial(our_seconds, binary, step), loaded) for step in (1, 0)]
        rows.append(compare("step=0, binary", "each reading, loaded, unranked", usual,
                            partial(our_seconds, binary, 0),
                            partial(duckdb_seconds, EACH_READING, table)))
        for name, path in [("JSON Lines", usual.write(lines)), ("CSV", csv)]:
            query = each_second(scan(path), usual.sources)
            rows.append(compare(f"step=1, {name}", "each second, same file", usual,
                                partial(our_seconds, path, 1),
                                partial(duckdb_seconds, query, answer=our_answer(path))))

        many = Recording(sources=1_000_000, rate=1, seconds=CHECK_AT + 1)
        loaded = partial(duckdb_seconds, each_second("readings", many.sources),
                         load(many.write(csv)), our_answer(many.write(binary)))
        rows.append(compare("step=1, binary, 1 M sources", "each second, loaded", many,
                            partial(our_seconds, binary, 1), loaded))

    print_table(["Case", "M readings per CPU second", "DuckDB's work", "DuckDB's rate", "Ratio"],
                rows)

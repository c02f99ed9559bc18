"""Readings a second through window, f1, f2 and sink on one core, beside DuckDB."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import Cost, launch_command, measure, output_folder, print_table

SOURCES = 10_000
RATE = 10
TTL = 10
SECONDS = 200
REPEATS = 3

# The same answer at each whole second. A ten-second mean is made from one-second sums, which is
# several times quicker than joining each reading to its ten windows.
QUERY = f"""
CREATE OR REPLACE TEMP TABLE answer AS
WITH seconds AS (
  SELECT source, ceil(time)::INTEGER AS second, sum(value) AS total, count(*) AS n
  FROM readings GROUP BY ALL
), means AS (
  SELECT source, second, sum(total) OVER recent / sum(n) OVER recent AS mean FROM seconds
  WINDOW recent AS (PARTITION BY source ORDER BY second RANGE {TTL - 1} PRECEDING)
)
SELECT second, max_by(struct_pack(source, mean), mean, {SOURCES // 5}) AS top
FROM means GROUP BY second;
"""


def record(path: Path, sources: int, seconds: int) -> int:
    """Writes simulated readings in the format that the file is named after, and counts them."""
    measure(launch_command(f"ldvtestsrc sources={sources} rate={RATE} duration={seconds}"
                           f" ! ldvenc format={path.suffix[1:]} ! filesink location={path}"))
    return sources * RATE * seconds


def view(path: Path, step: int, sink: str = "delta=0.05 location=/dev/null") -> list[str]:
    return launch_command(f"filesrc location={path} ! ldvparse ! ldvwindow ttl={TTL} step={step}"
                          f" ! ldvf1 op=average ! ldvf2 op=top:20% ! ldvnotifysink {sink}")


def find_duckdb() -> str | None:
    prefix = output_folder("duckdb") / "environment"
    found = shutil.which("duckdb") or shutil.which("duckdb", path=prefix / "bin")
    if found is None and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge",
                        "duckdb-cli"], stdout=subprocess.DEVNULL)
        found = shutil.which("duckdb", path=prefix / "bin")
    return found


def duckdb_seconds(duckdb: str, csv: Path, binary: Path) -> float:
    """The query alone, on data that is loaded, with numbers for names. Its answer must be ours."""
    check_at = 2 * TTL
    script = csv.with_suffix(".sql")
    script.write_text(
        f"SET threads = 1; CREATE TABLE readings AS SELECT time::DOUBLE AS time, value,"
        f" split_part(source, '-', 2)::INTEGER AS source FROM read_csv('{csv}');\n"
        f".timer on\n{QUERY * REPEATS}\n.timer off\n.mode list\n"
        f"SELECT 'check', list_sum([row.mean FOR row IN top]) FROM answer"
        f" WHERE second = {check_at};\n")
    lines = measure([duckdb, "-f", str(script)], cores=1).output.decode().splitlines()
    theirs = float(lines[-1].split("|")[1])

    copy: dict[str, float] = {}
    for line in measure(view(binary, 1, "")).output.splitlines()[:check_at + 1]:
        notification = json.loads(line)
        copy |= {row["source"]: row["value"] for row in notification["set"]}
        for source in notification["removed"]:
            del copy[source]
    if abs(sum(copy.values()) - theirs) > 1e-6:
        raise RuntimeError(f"the answers differ: {sum(copy.values())} and DuckDB's {theirs}")
    return min(float(line.split()[4]) for line in lines if line.startswith("Run Time"))


def run() -> None:
    def rate(count: int, cost: Cost) -> float:
        return count / cost.seconds / 1e6

    with tempfile.TemporaryDirectory() as name:
        binary, lines, csv, million = (
            Path(name) / file for file in ("a.binary", "a.json", "a.csv", "million.binary"))
        count = record(binary, SOURCES, SECONDS)
        cases = [("step=1, binary", binary, 1, count),
                 ("step=0, binary", binary, 0, count),
                 ("step=1, JSON Lines", lines, 1, record(lines, SOURCES, SECONDS // 3)),
                 ("step=1, binary, 1 M sources", million, 1, record(million, 1_000_000, 2 * TTL))]
        rates = {case: rate(readings, measure(view(path, step), cores=1, repeats=REPEATS))
                 for case, path, step, readings in cases}
        million.unlink()

        if duckdb := find_duckdb():
            record(csv, SOURCES, SECONDS)
            rates["DuckDB, each second, loaded"] = count / duckdb_seconds(duckdb, csv, binary) / 1e6
        else:
            print("DuckDB is left out: neither duckdb nor micromamba is on the PATH.")

    peer = list(rates)[-1 if duckdb else 0]
    print_table(["Case", "M readings/s", f"Against {peer}"],
                [[case, f"{value:.1f}", f"{value / rates[peer]:.2f}"]
                 for case, value in rates.items()])

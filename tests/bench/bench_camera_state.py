"""Memory and saved state for each camera, and whether they grow with the pictures."""

import shlex
import tempfile
from pathlib import Path

from measure import data_folder, launch_command, measure, print_table

FEW, MANY = 50, 550  # Cameras.


def watch(pictures: list[Path], cameras: int) -> tuple[int, int]:
    """The peak memory of the process and the largest state file, in bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "stills").mkdir()
        for number, file in enumerate(pictures):
            Path(scratch, "stills", f"{number}{file.suffix}").symlink_to(file.resolve())
        catalogue = Path(scratch, "cameras.csv")
        catalogue.write_text("id,url\n" + "".join(f"{i},stills\n" for i in range(cameras)))
        cost = measure(launch_command(
            f"ldvcamsrc {shlex.quote(f'catalog={catalogue}')} ! ldvcongestion"
            f" {shlex.quote(f'state-dir={scratch}/state')} ! ldvenc ! fakesink"), cores=1)
        return cost.peak_bytes, max(f.stat().st_size for f in Path(scratch, "state").iterdir())


def run() -> None:
    stills = sorted((data_folder() / "seattle-i5/stills").iterdir())
    (few, _), (many, saved) = (watch(stills[:20], cameras) for cameras in (FEW, MANY))
    rows = {f"Each further camera, from {FEW} to {MANY}": ((many - few) // (MANY - FEW), saved)}
    for count in (1000, 10000):
        series = [stills[number % len(stills)] for number in range(count)]
        rows[f"A process with one camera, after {count} stills"] = watch(series, 1)
    print_table(["", "Memory, KB", "State file, KB"],
                [[name, *(f"{size / 1000:.0f}" for size in sizes)] for name, sizes in rows.items()])

"""A view server that is fed JSON Lines, and what it costs."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from measure import ENVIRONMENT


@dataclass(frozen=True)
class Served:
    pid: int
    port: int
    readings: IO[bytes]

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE")


@contextlib.contextmanager
def serving(*properties: str) -> Iterator[Served]:
    line = "gst-launch-1.0 -v fdsrc blocksize=65536 ! ldvparse format=json ! ldvserversink port=0"
    with subprocess.Popen([*line.split(), *properties], env=ENVIRONMENT, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            assert process.stdin and process.stdout
            uri = next(line for line in process.stdout if b": uri = " in line)
            yield Served(process.pid, int(uri.split(b":")[-1].strip(b"/\n")), process.stdin)
        finally:
            process.kill()

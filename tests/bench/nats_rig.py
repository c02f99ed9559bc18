"""Three NATS nodes on loopback, and a Linear Road whose answers are timed."""

import contextlib
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from typing import Any

from camera_rig import free_port
from measure import BUILD, ENVIRONMENT, ROOT, launch_command

LDV = str(BUILD / "tools/ldv")


@contextlib.contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=ENVIRONMENT, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def cluster() -> Iterator[str]:
    """Its uri."""
    with tempfile.TemporaryDirectory() as folder:
        script = [str(ROOT / "scripts/nats-cluster"), folder, str(20000 + free_port() % 10000)]
        with running(script, stdout=subprocess.PIPE) as nodes:
            assert nodes.stdout is not None
            uri = nodes.stdout.readline().decode().strip()
            time.sleep(3)
            yield uri


def traffic(expressways: int, start: int, seconds: int, speed: int = 0) -> list[str]:
    return [LDV, "linear-road", f"--expressways={expressways}", f"--start={start}",
            f"--duration={seconds}", f"--speed={speed}"]


def road_pipeline(stages: str) -> list[str]:
    return launch_command(f"fdsrc blocksize=65536 ! ldvparse format=linear-road ! {stages}"
                          " ! ldvenc ! fdsink sync=false")


def answer_times(generator: list[str], stages: str) -> Iterator[tuple[int, float]]:
    """For each piece of output: the second of the traffic that its first answer is to, and how long
    after the generator's start it came. Answers are in time order, so the first is the latest."""
    with running(road_pipeline(stages), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                 bufsize=0) as pipeline:
        assert pipeline.stdin is not None and pipeline.stdout is not None
        time.sleep(2)
        began = time.monotonic()
        with running(generator, stdout=pipeline.stdin):
            pipeline.stdin.close()
            while piece := pipeline.stdout.read(1 << 20):
                if first := re.search(rb'"time":(\d+),', piece):
                    yield int(first[1]), time.monotonic() - began
        if pipeline.wait() != 0:
            raise RuntimeError("the pipeline failed")


def reports_a_second(expressways: int, second: int) -> int:
    return subprocess.check_output(traffic(expressways, second, 1)).count(b"\n")

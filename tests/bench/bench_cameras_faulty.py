"""10,000 snapshot cameras for ten minutes, a third of them faulty in thirteen ways."""

from bench_cameras import run_cameras

LONG = True


def run() -> None:
    run_cameras(faulty=True)

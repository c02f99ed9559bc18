"""Runs the product as a user does: gst-launch-1.0, the scripts and the command."""

import contextlib
import itertools
import json
import os
import random
import shlex
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LDV_BUILD", ROOT / "build"))
RUNTIME = {"build-sanitize": "libasan.so", "build-threads": "libtsan.so"}.get(BUILD.name)
SANITIZED = RUNTIME is not None
TIMEOUT = 900  # For benchmarks and shared fixtures. conftest.py ends a test long before.

# A shell's background job ignores Ctrl-C, and would pass that on to what the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Likewise under nohup.


def environment():
    variables = os.environ | {
        "GST_PLUGIN_PATH": str(BUILD / "plugins"),
        "GST_REGISTRY": str(BUILD / "registry.bin"),
        "G_DEBUG": "fatal-criticals",
    }
    if SANITIZED:
        # Stock programs load our plugins, so the runtime has to come first. Leaks are looked for
        # by the Check suites, since the stock programs have their own.
        libraries = [subprocess.check_output(["c++", f"-print-file-name={name}"], text=True).strip()
                     for name in (RUNTIME, "libstdc++.so")]
        libraries += map(str, BUILD.glob("tests/support/libglib-locks.so"))
        variables |= {"LD_PRELOAD": " ".join(libraries), "ASAN_OPTIONS": "detect_leaks=0",
                      "TSAN_OPTIONS": "halt_on_error=1:ignore_noninstrumented_modules=1",
                      "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}
        if "tsan" in RUNTIME:
            # It cannot see that GLib has handed a slice to another thread.
            variables["G_SLICE"] = "always-malloc"
    return variables


ENVIRONMENT = environment()


def command(pipeline):
    """`pipeline` is split as a shell would split it. A list is any other command."""
    if not isinstance(pipeline, str):
        return [str(word) for word in pipeline]
    return ["gst-launch-1.0", "-q", "-e", "--no-position", *shlex.split(pipeline)]


def run(pipeline, stdin=None, cwd=None):
    """Runs to the end, however that is."""
    return subprocess.run(command(pipeline), input=stdin, cwd=cwd, env=ENVIRONMENT, text=True,
                          capture_output=True, timeout=TIMEOUT)


def output(pipeline, **options):
    result = run(pipeline, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def json_lines(pipeline, **options):
    return [json.loads(line) for line in output(pipeline, **options).splitlines()]


def error(pipeline, **options):
    """The message of a run that must fail, and not by crashing."""
    result = run(pipeline, **options)
    assert result.returncode > 0, result
    return result.stderr


@contextlib.contextmanager
def running(pipeline, **options):
    """A process whose output is read as it comes. It is killed on leaving, or when it hangs."""
    options = {"env": ENVIRONMENT, "text": True, "stdout": subprocess.PIPE} | options
    with subprocess.Popen(command(pipeline), **options) as process:
        watchdog = threading.Timer(TIMEOUT, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def wait_for(condition):
    """For what another process brings about in its own time. Returns the condition's value."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def port_sequence() -> Iterator[int]:
    """Ports that no other pytest worker has, and that the kernel never hands out by itself."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    # pipelines/vaccine-appointments has the port 10001.
    ports = range(10_100 + worker, 20_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    return itertools.cycle(random.SystemRandom().sample(ports, len(ports)))


PORTS = port_sequence()


def is_free(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def free_ports(count):
    return list(itertools.islice(filter(is_free, PORTS), count))


def free_port():
    return free_ports(1)[0]

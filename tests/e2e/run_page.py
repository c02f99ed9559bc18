"""Runs the commands of a page of the manual, in a network namespace that has loopback alone.

Usage: run_page.py PAGE, in an empty folder. A command must succeed, or else go on running and then
end well at Ctrl-C.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import launch
from camera_server import Server, camera
from launch import wait_for

# These need the outside, root or a GPU; or are the commands that run this.
LEFT_OUT = re.compile(r"example\.org|\.local|192\.0\.2|^sudo |^journalctl|glupload|^scripts/")
SETTLES_IN = 6 if launch.SANITIZED else 2
ATTEMPTS = 5  # A server that the command before it has started may not listen yet.


def commands(block):
    whole = re.finditer(r"(?:.*\\\n)*.*<<'(\w+)'\n(?:.*\n)*?\1\n|(?:.*\\\n)*.+\n", block)
    return [found[0].rstrip("&\n").replace("autovideosink", "fakesink") + "\n" for found in whole
            if not LEFT_OUT.search(found[0])]


def lay_out(page, url):
    Path("cameras.csv").write_text(
        f"id,url,name,lat,lon,city\nbridge,{url},Bridge,47.6,-122.3,Seattle\n")
    Path("commute.csv").write_text(f"id,url\nbridge,{url}\n")
    Path("cameras.geojson").write_text(json.dumps({"features": [
        {"geometry": {"coordinates": [-122.3, 47.6]}, "properties": {"image": url + "?.jpg"}}]}))
    Path("city.toml").write_text('catalog = "cameras.csv"\n')
    Path("roads.csv").write_text("source,time,value\nnorth,0,0.25\n")
    Path("speeds.csv").write_text("Sensor,Time,Speed\na,2026-01-31 08:00,50\n")
    Path("old.csv").write_text("source,time,value\nbridge,2026-01-02,1\ni5-188th,2026-01-02,1\n")
    if "road.mp4" in page:
        launch.output("ldvroadsrc num-buffers=60 ! jpegenc ! qtmux ! filesink location=road.mp4")
    if "history.db" in page:
        launch.output("filesrc location=old.csv ! ldvparse"
                      " ! ldvstoresink database=history.db mode=append")
    if "jams.db" in page:
        launch.output([launch.BUILD / "tools/ldv", "sql", "jams.db", "CREATE TYPE R AS OPEN"
                       " {source: string}; CREATE ACTIVE DATASET Reports(R) PRIMARY KEY source"])


def run_block(block, environment):
    running = []
    for command in commands(block):
        # With a sanitizer's runtime, curl hangs in setlocale().
        plain = {"LD_PRELOAD": ""} if command.startswith("curl") else {}
        for attempt in range(ATTEMPTS):
            process = subprocess.Popen(["bash", "-c", command], env=environment | plain,
                                       stdin=subprocess.DEVNULL,
                                       stdout=subprocess.DEVNULL, start_new_session=True)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SETTLES_IN)
            if not process.returncode:
                break
            assert running and attempt + 1 < ATTEMPTS, command
            with contextlib.suppress(subprocess.TimeoutExpired):
                running[-1].wait(SETTLES_IN)
        if process.returncode is None:
            running.append(process)
            # Another service takes its place.
            if command.startswith("ldv watch"):
                stop(running.pop())
    while running:
        stop(running.pop())


def stop(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGINT)
    assert process.wait(launch.TIMEOUT) in (0, -signal.SIGINT), process.args


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    page = Path(sys.argv[1]).read_text()
    with contextlib.ExitStack() as stack:
        lay_out(page, stack.enter_context(Server({"/": camera})).url + "/")
        environment = launch.ENVIRONMENT | {
            "PATH": f"{launch.BUILD}/tools:{os.environ['PATH']}", "XDG_STATE_HOME": os.getcwd(),
            "no_proxy": "*"}
        if "$NATS" in page:
            script = [launch.ROOT / "scripts/nats-cluster", "nats"]
            nats = stack.enter_context(launch.running(script))
            environment["NATS"] = nats.stdout.readline().strip()
            trial = f"ldvtestsrc duration=1 ! ldvnatssink uri={environment['NATS']} stream=s"
            wait_for(lambda: not launch.run(trial).returncode)
        if "mqtt://127.0.0.1" in page:
            Path("mosquitto.conf").write_text(
                "listener 1883 127.0.0.1\nallow_anonymous true\nuser root\n")
            stack.enter_context(launch.running(["/usr/sbin/mosquitto", "-c", "mosquitto.conf"]))
        for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page):
            run_block(block, environment)


main()

"""The memory of ldvwebhooksink and ldvmqttsink while the receiver is away and readings pour in."""

import socket

from measure import launch_command, measure, print_table

SOURCES = 1000
RATE = 50


def run() -> None:
    rows = []
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for sink in (f"ldvwebhooksink uri=http://{address}",
                     f"ldvmqttsink uri=mqtt://{address} home-assistant=true"):
            for seconds in (2, 20):
                cost = measure(launch_command(
                    f"ldvtestsrc is-live=true sources={SOURCES} rate={RATE} duration={seconds}"
                    f" ! {sink} drain-timeout=0"))
                rows.append([sink.split()[0], f"{SOURCES * RATE * seconds:,}",
                             f"{cost.peak_bytes / 1e6:.0f} MB"])
    print_table(["Sink", "Readings during the outage", "Peak resident memory"], rows)

"""The window's memory: per reading, while sources come and go, and under 100 operator chains."""

from measure import launch_command, measure, print_table

SOURCES = 10_000
RATE = 10
CHAIN = "ldvf1 op=average ! ldvf2 op=top:20% ! ldvnotifysink delta=0.05 location=/dev/null"


def peak(ttl: int, seconds: int, after: str, source: str = "") -> int:
    return measure(launch_command(
        f"ldvtestsrc sources={SOURCES} rate={RATE} duration={seconds} {source}"
        f" ! ldvwindow ttl={ttl} step=10 ! {after}")).peak_bytes


def bytes_per_reading(after: str) -> str:
    """From two windows that differ in length alone, which leaves out the state per source."""
    growth = peak(110, 130, after) - peak(10, 130, after)
    return f"{growth / (100 * SOURCES * RATE):.1f} bytes a reading"


def run() -> None:
    hundred = "tee name=t" + f" t. ! queue max-size-buffers=2 ! {CHAIN}" * 100
    rows = [["The window alone", bytes_per_reading("fakesink")],
            ["With one chain of operators", bytes_per_reading(CHAIN)],
            ["With 100 chains", bytes_per_reading(hundred)]]
    for seconds in (100, 1000):
        total = peak(10, seconds, CHAIN, "lifetime=2")
        rows.append([f"{SOURCES * seconds // 2:,} sources come and go", f"{total / 1e6:.0f} MB"])
    print_table(["Case", "Peak resident memory"], rows)

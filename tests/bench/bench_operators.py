"""Each operator's cost per reading as the window, or the view, grows a hundredfold."""

from measure import launch_command, measure, print_table

READINGS = 2_000_000
F1 = ["average", "sum", "min", "max", "stddev", "count", "current", "median", "percentile:95",
      "moving-average:{half}", "ewma:0.1", "trend:{half}", "slope"]
F2 = ["all", "top:20%", "bottom:10", "max", "above:0.5", "average", "sum", "count", "fuse"]


def nanoseconds(sources: int, per_source: int, chain: str) -> float:
    """Of CPU per reading, with each at its own instant, so that the operator answers after each."""
    pipeline = (f"ldvtestsrc sources={sources} rate=1 duration={READINGS // sources}"
                f" ! ldvwindow ttl={per_source} {chain} ! fakesink")
    return measure(launch_command(pipeline), cores=1, repeats=2).cpu_seconds / READINGS * 1e9


def compare(title: str, operators: list[str], before: str, sizes: list[tuple[int, int]]) -> None:
    bare = [nanoseconds(*size, before) for size in sizes]
    element = "ldvf2" if before else "ldvf1"
    rows = [["all that comes before it", *(f"{cost:.0f}" for cost in bare)]]
    for op in operators:
        costs = [nanoseconds(*size, f"{before} ! {element} op={op.format(half=size[1] // 2)}")
                 for size in sizes]
        rows.append([op.format(half="half"), *(f"{a - b:+.0f}" for a, b in zip(costs, bare))])
    print_table([title, *(f"{max(size):,}" for size in sizes)], rows)


def run() -> None:
    compare("ldvf1: ns a reading, by readings a source", F1, "",
            [(4, 1000), (4, 10_000), (4, 100_000)])
    print()
    compare("ldvf2: ns a reading, by rows", F2, "! ldvf1",
            [(1000, 3), (10_000, 3), (100_000, 3)])

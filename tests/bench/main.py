"""Finds the benchmarks and runs them.

A benchmark is a module `bench_NAME.py` with a docstring and a function `run()`. One that sets
`LONG = True` runs only when it is named.
"""

import argparse
import importlib
from pathlib import Path

from measure import Unavailable


def main() -> None:
    stems = sorted(path.stem for path in Path(__file__).parent.glob("bench_*.py"))
    modules = {stem.removeprefix("bench_").replace("_", "-"): importlib.import_module(stem)
               for stem in stems}
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(modules))
    parser.add_argument("--list", action="store_true", help="say what each benchmark measures")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(modules):
        parser.error(f"there is no benchmark {name}; there are {', '.join(modules)}")

    for name in arguments.names or modules:
        module = modules[name]
        print(f"\n== {name}: {str(module.__doc__).splitlines()[0]}", flush=True)
        if arguments.list:
            continue
        if getattr(module, "LONG", False) and not arguments.names:
            print(f"Skipped: it is long. Run scripts/bench {name}")
            continue
        try:
            module.run()
        except Unavailable as reason:
            print(f"Skipped: {reason}")


if __name__ == "__main__":
    main()

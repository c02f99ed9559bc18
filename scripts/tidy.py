"""Runs clang-tidy on the given files, but not on those that have passed before as they are now.

Usage: tidy.py [--together] FILE...
Most of the time goes into parsing headers. So --together first checks each target's files as one
text, and checks them singly only if that fails, to say where.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

BUILD = Path("build-lint").resolve()
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gst-ldv" / "tidy"
# The older one also searches the system's headers, and takes three times as long. The newer one
# cannot compile Debian's Boost.
TIDY, TIDY_FOR_BOOST = "clang-tidy-22", "clang-tidy-14"
RULES = Path(".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
# Clang finds deprecated calls in libstdc++ itself. GCC looks for ours.
FLAGS = ["-Wno-unknown-warning-option", "-Wno-deprecated-declarations"]


@dataclass
class Source:
    path: Path
    target: str
    compiler: list[str]  # With its flags.

    def uses_boost(self) -> bool:
        return "#include <boost/" in self.path.read_text()

    def stands_alone(self) -> bool:
        return self.uses_boost() or "HWY_TARGET_INCLUDE" in self.path.read_text()


def read_sources() -> dict[Path, Source]:
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        path = (BUILD / entry["file"]).resolve()
        sources[path] = Source(path, os.path.dirname(entry["output"]),
                               words[words[0].endswith("ccache"):words.index("-MD")])
    return sources


def complaints(source: Source) -> str:
    # A pass is remembered by the rules, and the file with all that it includes, comments too.
    text = subprocess.run([*source.compiler, source.path, "-E", "-P", "-fdirectives-only"],
                          cwd=BUILD, capture_output=True).stdout
    mark = PASSED / hashlib.sha256(RULES + text).hexdigest()
    if text and mark.exists():
        return ""
    program = TIDY_FOR_BOOST if source.uses_boost() else TIDY
    result = subprocess.run([program, "--quiet", source.path, "--", *source.compiler[1:], *FLAGS],
                            cwd=BUILD, capture_output=True, text=True)
    if result.returncode != 0:
        return result.stdout or result.stderr or f"{source.path}: {program} has crashed"
    mark.touch()
    return ""


def passes(group: list[Source]) -> bool:
    together = ""
    if len(group) > 1:
        # Copied and not included, since some checks look only at the main file.
        joined = BUILD / (group[0].target.replace("/", "-") + ".cpp")
        joined.write_text("".join(source.path.read_text() for source in group))
        # One file's local may hide another file's constant. GCC looks for true shadowing.
        together = complaints(Source(joined, group[0].target, [*group[0].compiler, "-Wno-shadow"]))
        if not together:
            return True
    found = "".join(map(complaints, group)) or together
    print(found, end="", flush=True)
    return not found


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    together = sys.argv[1] == "--together"
    sources = read_sources()
    groups: dict[object, list[Source]] = {}
    good = True
    for file in sys.argv[1 + together:]:
        if source := sources.get(Path(file).resolve()):
            key = source.target if together and not source.stands_alone() else file
            groups.setdefault(key, []).append(source)
        else:
            print(f"{file}: no meson.build compiles it, so it cannot be checked")
            good = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, groups.values()))
    return 0 if good and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Runs clang-tidy on the given files, but not on those that have passed before as they are now."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build-lint")
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gst-ldv" / "tidy"
# The older one also searches the system's headers, and takes three times as long. The newer one
# cannot compile Debian's Boost.
TIDY, TIDY_FOR_BOOST = "clang-tidy-22", "clang-tidy-14"
# Clang finds deprecated calls in libstdc++ itself. GCC looks for ours.
OPTIONS = ["--quiet", "-p", str(BUILD), "--extra-arg=-Wno-unknown-warning-option",
           "--extra-arg=-Wno-deprecated-declarations"]


def fingerprint(command: str, rules: bytes) -> str:
    """A hash of the rules, and of the file with all that it includes, comments and macros too."""
    words = shlex.split(command)
    words = words[words[0].endswith("ccache"):words.index("-MD")] + words[-1:]
    source = subprocess.run([*words, "-E", "-P", "-fdirectives-only"], cwd=BUILD, check=True,
                            stdout=subprocess.PIPE).stdout
    return hashlib.sha256(rules + source).hexdigest()


def passes(file: str, command: str | None, rules: bytes) -> bool:
    if command is None:
        print(f"{file}: no meson.build compiles it, so it cannot be checked")
        return False
    mark = PASSED / fingerprint(command, rules)
    if mark.exists():
        return True
    program = TIDY_FOR_BOOST if "#include <boost/" in Path(file).read_text() else TIDY
    result = subprocess.run([program, *OPTIONS, file], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {(BUILD / entry["file"]).resolve(): entry["command"] for entry in entries}
    rules = Path(".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(
            lambda file: passes(file, commands.get(Path(file).resolve()), rules), sys.argv[1:]))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

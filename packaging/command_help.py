"""Reads the --help of ldv and of all its subcommands. Run on its own, it writes the man page.

Usage: command_help.py LDV
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    name: str  # As in "ldv cameras list".
    purpose: str
    usage: str
    arguments: list[tuple[str, str]]  # How each is written, and what it means.


def entries(text: str, heading: str) -> list[tuple[str, str]]:
    section = re.search(rf"^{heading}:\n((?: .*\n)*)", text, re.MULTILINE)
    # A meaning starts in column 30, on the next line if need be.
    rows = re.findall(r"^  (\S.*(?=\n {30})|\S.{27})\s*(.*)", section[1] if section else "",
                      re.MULTILINE)
    return [(re.sub(r" (TEXT )?REQUIRED|\{false\}", "", form).strip(), meaning) for form,
            meaning in rows]


def commands(program: str, *path: str) -> Iterator[Command]:
    text = subprocess.check_output([program, *path, "--help"], text=True)
    purpose, usage = text.splitlines()[:2]
    arguments = entries(text, "Positionals") + entries(text, "Options")
    yield Command(" ".join(["ldv", *path]), purpose, usage.removeprefix("Usage: "),
                  [entry for entry in arguments if not path or entry[0] != "-h,--help"])
    for name, _ in entries(text, "Subcommands"):
        yield from commands(program, *path, name)


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def main() -> None:
    version = subprocess.check_output([sys.argv[1], "--version"], text=True).split()[1]
    print(f'.TH LDV 1 "" "gst-ldv {version}"\n.nh\n.ad l\n.SH NAME')
    print("ldv \\- watch road cameras and other sensors with Live Data Views\n.SH COMMANDS")
    for command in commands(sys.argv[1]):
        print(f".SS\n{roff(command.usage)}\n{roff(command.purpose)}.")
        for form, meaning in command.arguments:
            print(f".TP\n.B\n{roff(form)}\n{roff(meaning)}.")
    print(".SH EXIT STATUS\n0 on success, 1 on failure, and 2 for a wrong command line.")
    print(".SH SEE ALSO\n.BR gst\\-launch\\-1.0 (1),\nand the manual in share/doc/gst\\-ldv.")


if __name__ == "__main__":
    main()

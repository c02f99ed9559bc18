"""Checks the graph in docs/architecture.md against the #includes of lib/.

Usage: architecture.py [ROOT]. It prints what differs, and then fails.
"""

import re
import sys
from pathlib import Path

MOST_FILES = 45

Graph = dict[str, set[str]]


def drawn_graph(page: str) -> Graph:
    """Each line is `folder --> used & used`, or a folder alone."""
    block = page.partition("```mermaid\nflowchart BT\n")[2].partition("```")[0]
    lines = [re.findall(r"\w+", line) for line in block.splitlines()]
    return {names[0]: set(names[1:]) for names in lines if names}


def reach(graph: Graph, folder: str) -> set[str]:
    found: set[str] = set()
    waiting = set(graph.get(folder, ()))
    while waiting:
        found |= waiting
        waiting = {used for name in waiting for used in graph.get(name, ())} - found
    return found


def faults(root: Path) -> list[str]:
    page = (root / "docs/architecture.md").read_text()
    graph = drawn_graph(page)
    lib = root / "lib"
    found = []
    uses: Graph = {path.name: set() for path in lib.iterdir() if path.is_dir()}
    for file in sorted([*lib.rglob("*.h"), *lib.rglob("*.cpp")]):
        name = file.relative_to(root)
        folder = name.parts[1]
        allowed = reach(graph, folder) | {folder}
        for mark, used in re.findall(r'(?m)^#\s*include (["<])([\w.]+)/', file.read_text()):
            if used == "gst":
                found.append(f"{name} includes GStreamer")
            elif used in uses or (mark == '"' and used != "ldv"):
                uses[folder].add(used)
                if used not in allowed:
                    found.append(f"{name} includes {used}/, which the graph does not allow")

    for folder, arrows in graph.items():
        if folder in reach(graph, folder):
            found.append(f"the graph has a cycle through {folder}")
        found += [f"the graph has {folder} --> {used}, but no #include does"
                  for used in sorted(arrows - uses.get(folder, set()))]
    found += [f"{folder} is in only one of lib/ and the graph"
              for folder in sorted(uses.keys() ^ graph.keys())]

    for top in ("lib", "elements", "tools"):
        for path in sorted(path for path in (root / top).rglob("*") if path.is_dir()):
            name = path.relative_to(root)
            row = re.search(rf"(?m)^\| `{'/'.join(name.parts[:2])}/`.*", page)
            if not row or f"{path.name}/`" not in row[0]:
                found.append(f"the page does not name {name}/")
            if top == "lib" and sum(entry.is_file() for entry in path.iterdir()) > MOST_FILES:
                found.append(f"{name}/ has more than {MOST_FILES} files")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)

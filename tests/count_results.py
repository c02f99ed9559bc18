"""Prints one closing line for the JUnit reports that are named on the command line."""

import sys
from xml.etree import ElementTree


def main() -> None:
    cases = [case for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
    outcomes = [{child.tag for child in case} for case in cases]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    skipped = sum("skipped" in tags for tags in outcomes)
    print(f"{len(cases) - failed - skipped} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main()

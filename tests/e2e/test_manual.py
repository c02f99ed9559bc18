"""The manual's commands run, and its links lead somewhere."""

import re
import sys

import launch
import pytest

PAGES = {str(page.relative_to(launch.ROOT)): page
         for page in [launch.ROOT / "README.md", *sorted(launch.ROOT.glob("docs/**/*.md"))]}
# With processes of its own too, so that none outlives the test.
APART = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.mark.parametrize("name",
                         [name for name, page in PAGES.items() if "```sh" in page.read_text()])
@pytest.mark.patience(60)
def test_the_commands_run(name, tmp_path):
    if launch.run([*APART, "true"]).returncode != 0:
        pytest.skip("namespaces cannot be made here")
    launch.output([*APART, sys.executable, launch.ROOT / "tests/e2e/run_page.py", PAGES[name]],
                  cwd=tmp_path)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"\]\([^)]*\)", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES.values()
             for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", page.read_text())]
    assert len(links) > 50
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, link)

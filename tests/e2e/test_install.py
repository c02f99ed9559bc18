"""meson install, and what a user then finds."""

import json
import os
import re
import subprocess

import launch
import pytest

pytestmark = pytest.mark.skipif(launch.SANITIZED, reason="only an ordinary build is installed")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    launch.output(["meson", "install", "-C", launch.BUILD, "--no-rebuild", "--destdir", folder])
    return folder


def find(root, pattern):
    [path] = root.rglob(pattern)
    return path


def test_an_outside_c_program_builds_with_pkg_config_and_reads_the_meta(root, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(find(root, "gst-ldv.pc").parent),
                                "GST_PLUGIN_PATH": str(find(root, "libgstldv.so").parent),
                                "GST_REGISTRY": str(tmp_path / "registry")}
    script = (f"cc -Wall -Werror {find(root, 'meta.c')} -o meta"
              f" $(pkg-config --cflags --libs gst-ldv | sed s,-I/usr/local,-I{root}/usr/local,)"
              " && ./meta ldvroadsrc density=0.9 speed=5 num-buffers=150")
    assert subprocess.check_output(script, shell=True, cwd=tmp_path, env=environment) == b"high\n"


def test_the_man_page_has_every_command(root):
    page = find(root, "ldv.1").read_text()
    assert all(f"ldv {name} [OPTIONS]" in page for name in ("cameras list", "watch", "sql", "run"))


@pytest.mark.parametrize("words, wanted", [
    ("cam", "cameras"), ("cameras ch", "check"), ("watch list.csv --print", "--print-pipeline"),
    ("export ''", "")])
def test_completion(root, words, wanted):
    script = (f". {find(root, 'completions/ldv')}; COMP_WORDS=({launch.BUILD}/tools/ldv {words});"
              ' COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ldv; echo "${COMPREPLY[@]}"')
    assert launch.output(["bash", "-c", script]).strip() == wanted


def test_the_debian_package_has_the_version_and_the_libraries_of_the_build():
    project = json.loads((launch.BUILD / "meson-info/intro-projectinfo.json").read_text())
    changelog = (launch.ROOT / "debian/changelog").read_text()
    assert changelog.startswith(f"gst-ldv ({project['version']})")
    wanted = re.findall(r"(?m)^\S+-dev$", (launch.ROOT / "scripts/packages/build.txt").read_text())
    assert re.findall(r"(?m)^ (\S+-dev),$", (launch.ROOT / "debian/control").read_text()) \
        == sorted(wanted)

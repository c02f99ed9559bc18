"""Runs ldv watch, and reads what it keeps."""

import contextlib
import sqlite3
import subprocess

import launch

WATCH = [launch.BUILD / "tools/ldv", "watch"]


@contextlib.contextmanager
def watching(*arguments, before=(), **options):
    with launch.running([*before, *WATCH, *arguments], stderr=subprocess.PIPE,
                        **options) as process:
        process.told = lambda words: next(line for line in process.stderr if words in line)
        process.dashboard = process.told("dashboard is at").split()[-1]
        yield process


def printed(*arguments, **options):
    return launch.output([*WATCH, *arguments, "--print-pipeline"], **options)


def history(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT time, value, attributes ->> 'status' FROM readings"
                                  " ORDER BY time").fetchall()

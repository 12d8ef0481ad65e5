"""A run that costs little, in which every tenth configuration crashes, watched on a terminal.

Its compiler only copies a library. All else is real: each configuration gets a build folder and a
compiler process, and is loaded, checked and timed in a worker.
"""

import os
import pty
import re
import select
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from programs import KDYNO, PATIENCE_S, processes_of_this_test, wait_until
from projects import array, reference, scalar, write_project

CRASH_EVERY = 10
OPTIONS = ["--strategy", "exhaustive", "--jobs", "2", "--timeout", str(PATIENCE_S)]
# Most configurations return a hopeless time, which spares a new worker its 200 ms of warming up.
SOURCE = f"""float kernel(float *out, int n) {{
  out[n % {CRASH_EVERY} ? 0 : 1L << 50] = 1;
  return n < 3 ? n * n : n > 100 && n % 100 < 10 ? 9 : 1000;
}}
"""
COMPILER = """#!/bin/sh
[ "$1" = --version ] && exec echo copier
for output; do :; done
exec cp "${0%/*}/kernel.so" "$output"
"""


def write_ordeal(folder, count):
    project = write_project(
        folder,
        SOURCE,
        {"x": f"range(1, {count + 1})"},
        Compiler=str(folder / "copier"),
        Arguments=[array("out"), scalar("n", "x")],
        ReferenceArguments=[reference("out", "1")],
    )
    (folder / "copier").write_text(COMPILER)
    (folder / "copier").chmod(0o755)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "kernel.c", "-o", "kernel.so"], cwd=folder, check=True
    )
    return project


@contextmanager
def private_folder():
    """What conftest.py does for a test, for a benchmark."""
    with TemporaryDirectory() as folder:
        for name in ("TMPDIR", "XDG_CACHE_HOME"):
            os.environ[name] = f"{folder}/{name}"
            os.mkdir(os.environ[name])
        os.environ["LC_ALL"] = "C.UTF-8"
        yield Path(folder)


class WatchedRun:
    """On a terminal, the tuner shows its count ten times a second."""

    def __init__(self, project):
        self.terminal, its_end = pty.openpty()
        self.process = subprocess.Popen(
            [KDYNO, "tune", project, *OPTIONS],
            stdout=subprocess.DEVNULL,
            stderr=its_end,
            start_new_session=True,
        )
        os.close(its_end)
        self.text = ""

    def read(self, wait_s=PATIENCE_S):
        """False once the tuner has ended."""
        if select.select([self.terminal], [], [], wait_s)[0]:
            try:
                self.text += os.read(self.terminal, 1 << 16).decode(errors="replace")
            except OSError:
                return False
        return True

    def finish(self):
        while self.read():
            pass
        os.close(self.terminal)
        assert "Sanitizer" not in self.text, self.text
        return self.process.wait()

    def count_shown(self):
        """The tuner goes in order of x, so a line about a crash vouches for all before it."""
        found = re.findall(r"\r(\d+)/|x=(\d+):", self.text)
        return max((int(done or x) for done, x in found), default=0)

    def list_family(self):
        """The role of each process that the run has now, by its id."""
        roles = {}
        for pid in processes_of_this_test():
            with suppress(OSError):
                name = Path(f"/proc/{pid}/comm").read_text().strip()
                role = {"kdyno-runner": "supervisor", "kdyno-worker": "worker"}.get(name, "other")
                roles[pid] = "tuner" if pid == self.process.pid else role
        return roles


def query(results, sql):
    with closing(sqlite3.connect(results)) as database:
        return database.execute(sql).fetchall()


def expect_nothing_left(project):
    wait_until(lambda: not processes_of_this_test())
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert [path.name for path in project.parent.glob("*.kdyno*")] == ["project.kdyno"]

"""What a check works with: the machine, and for each case a folder and a deadline."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import namedtuple
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
KDYNO = ROOT / "bin" / "kdyno"
EXAMPLES = ROOT / "share" / "kernel-dyno" / "examples"
CASES = ROOT / "tests" / "cases"
PROJECTS = HERE / "projects"
TIMER = HERE / "event-timer"
PROBE = (sys.executable, "-B", str(HERE / "probe.py"))

# For a late command to stop, and for the report to be written.
GRACE_S = 8
MOST_CONTEXTS = 6

# `seconds` is a guess at its time on a card. `list_cases(machine)` gives pairs of a name and a
# function that takes a Trial and yields Rows. Cases that time nothing may run in parallel.
Check = namedtuple("Check", "name seconds list_cases is_parallel", defaults=[False])
Done = namedtuple("Done", "status out err")
# `summary` is what `kdyno tune --json` printed. `results` and `toolchain` are from the T4 export.
Tuned = namedtuple("Tuned", "summary best results toolchain")

_stopping = threading.Event()


class Failure(Exception):
    pass


class Skip(Exception):
    """The machine lacks what the case needs."""


def stop_all():
    """From now on, every deadline has passed."""
    _stopping.set()


class Machine:
    def __init__(self, options, scratch, report):
        self.options, self.scratch, self.report = options, scratch, report
        self.gpu = None
        # The first GPU of each back end.
        self.gpus = {}
        self.capability = None
        self.contexts_at_once = 1

    def learn(self, facts):
        self.capability = facts["capability"]
        if not facts["is_exclusive"]:
            self.contexts_at_once = max(1, min(MOST_CONTEXTS, len(os.sched_getaffinity(0)) // 2))


def end_process(process):
    """A process that is stuck in the driver cannot be killed, so no wait here is endless."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_S / 4)
            return


def read_back(file):
    file.seek(0)
    return file.read().decode(errors="replace")


def explain(result):
    text = result.get("message") or result["invalidity"]
    return f"{json.dumps(result['configuration'])}: {text}"


class Trial:
    def __init__(self, machine, name, deadline):
        self.machine, self.name, self.deadline = machine, name, deadline
        self.folder = machine.scratch / name.replace(" ", "-")
        self.folder.mkdir(parents=True)

    def is_late(self):
        return _stopping.is_set() or time.monotonic() >= self.deadline

    def copy(self, project):
        """Gives a copy of the project that lies among copies of its neighbours."""
        unwanted = shutil.ignore_patterns("*.kdyno*")
        shutil.copytree(project.parent, self.folder, ignore=unwanted, dirs_exist_ok=True)
        return self.folder / project.name

    def change(self, project, **keys):
        """Sets keys of a copied project's KernelSpecification."""
        document = json.loads(project.read_text(encoding="utf-8"))
        document["KernelSpecification"].update(keys)
        project.write_text(json.dumps(document), encoding="utf-8")
        return project

    def run(self, *command, statuses=(0,), variables=None, meanwhile=None):
        """`meanwhile` is called with the process until that ends."""
        words = [str(word) for word in command]
        start = time.monotonic()
        # Unlike a pipe, a file need not be closed by every process that has inherited it.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            env = {**os.environ, **(variables or {})}
            process = subprocess.Popen(words, env=env, start_new_session=True, **streams)
            while process.poll() is None and not self.is_late():
                time.sleep(0.02)
                if meanwhile:
                    meanwhile(process)
            was_late = process.poll() is None
            if was_late:
                end_process(process)
            done = Done(process.returncode, read_back(out), read_back(err))
        seconds = time.monotonic() - start
        heading = f"[{self.name}] {shlex.join(words)}: status {done.status} after {seconds:.1f} s"
        self.machine.report.log(heading, done.out, done.err)
        if was_late:
            raise Failure(f"it was stopped after {seconds:.0f} s, when its time was up")
        if done.status not in statuses:
            raise Failure(f"exit status {done.status}: {done.err.strip()[-400:]}")
        return done

    def tune(self, project, *options, power="none", fresh=True, variables=None, device="cuda:0"):
        """Fails unless there is a winner. Power windows take seconds, so they are optional."""
        command = [KDYNO, "tune", project, "--json", "--device", device, "--power", power]
        command += [*options, *(["--fresh"] if fresh else [])]
        done = self.run(*command, statuses=(0, 1), variables=variables)
        if done.status != 0:
            raise Failure(done.err.strip()[-400:] or "kdyno tune found no winner")
        summary = json.loads(done.out)
        t4 = json.loads(self.export(project, "t4"))
        return Tuned(summary, summary["best"], t4["results"], t4["metadata"]["toolchain"])

    def export(self, project, form):
        return self.run(KDYNO, "export", project.with_suffix(".kdyno"), "--format", form).out

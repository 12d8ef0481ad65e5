"""Where the built programs are, and how tests run kdyno."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KDYNO_BUILD", ROOT / "build")).resolve()
SHARED = Path(os.environ.get("KDYNO_SHARED", ROOT.parent / "shared"))
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "data" / "examples"
KDYNO = BUILD / "kdyno"
RUNNER = BUILD / "kdyno-runner"
WINDOW = BUILD / "kernel-dyno"

# Only ends a test that hangs; nothing is expected to come near it.
PATIENCE_S = 300


def kdyno(*arguments, status=0, through=(), **options):
    """Runs kdyno, as the rest of the command `through`, and insists on its exit status."""
    command = [*through, KDYNO, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
    return done


def tune(project, *arguments, **options):
    return json.loads(kdyno("tune", project, "--json", *arguments, **options).stdout)


def t4_results(project):
    """The results of the project's latest run."""
    exported = kdyno("export", Path(project).with_suffix(".kdyno"), "--format", "t4")
    return json.loads(exported.stdout)["results"]


def wait_until(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return found


def processes_of_this_test():
    """Processes are told by the TMPDIR that they inherited, which no other test has."""
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if os.environ["TMPDIR"].encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found

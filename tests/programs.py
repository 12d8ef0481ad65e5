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
# For tests that are not about compiling side by side. Each further compiler is another process that
# loads its driver, which on PoCL is a third of a small tune. A later --jobs overrides it.
ONE_COMPILER = ("--jobs", 1)


def share_folder(tmp_path_factory, name):
    """One that all processes of this run of the tests have in common."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    folder.mkdir(exist_ok=True)
    return folder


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
    """Asks less often as time passes, which leaves the processor to what is awaited."""
    start = time.monotonic()
    while not (found := condition()):
        waited_s = time.monotonic() - start
        assert waited_s < patience_s, "the condition never held"
        time.sleep(min(0.02 + waited_s / 8, 0.3))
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

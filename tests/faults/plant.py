"""Plants each fault of faults.py in a copy of the sources, and expects its test to fail.

Usage: plant.py [FAULT]...
"""

import os
import subprocess
import sys
from pathlib import Path

from faults import FAULTS

ROOT = Path(__file__).resolve().parent.parent.parent
COPY = ROOT / "build-faults"
BUILD = COPY / "build"


def run(*command):
    environment = os.environ | {"KDYNO_BUILD": str(BUILD)}
    return subprocess.run(command, cwd=COPY, env=environment, capture_output=True, text=True)


def insist(done):
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)


def copy_sources():
    """Only what differs is written, so that only that is built again."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        source, copy = ROOT / name, COPY / name
        if source.is_file() and not (copy.exists() and copy.read_bytes() == source.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
            copy.chmod(source.stat().st_mode)
    if not (BUILD / "build.ninja").exists():
        insist(run("meson", "setup", BUILD, "--buildtype=plain", "-Dwindow=false"))


def run_test(test):
    """Builds what it needs first. A fault that does not compile has not been caught."""
    if "::" in test:
        insist(run("ninja", "-C", BUILD, "kdyno", "kdyno-runner"))
        return run(sys.executable, "-m", "pytest", "-qx", f"tests/cli/{test}")
    folder, name = test.split("/")
    insist(run("ninja", "-C", BUILD, f"tests/test-{folder}-{name}"))
    return run("meson", "test", "-C", BUILD, "--no-rebuild", "-v", f"--suite={folder}", name)


def try_fault(fault):
    path = COPY / "src" / fault.file
    code = path.read_text() if path.exists() else ""
    if code.count(fault.right) != 1:
        return "NO LONGER APPLIES"
    try:
        path.write_text(code.replace(fault.right, fault.wrong))
        return "caught" if run_test(fault.test).returncode != 0 else "SURVIVED"
    finally:
        path.write_text(code)


def main(names):
    if unknown := set(names) - set(FAULTS):
        sys.exit(f"There is no fault {min(unknown)}. The faults are: {' '.join(FAULTS)}")
    copy_sources()
    for test in sorted({FAULTS[name].test for name in names}):
        insist(run_test(test))
    n_caught = 0
    for name in names:
        verdict = try_fault(FAULTS[name])
        n_caught += verdict == "caught"
        print(f"{name:36}{verdict}", flush=True)
    print(f"{n_caught} of {len(names)} faults were caught.")
    return n_caught < len(names)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(FAULTS)))

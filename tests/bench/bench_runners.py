"""Throughput of 16 runners against one, with kernels that only sleep."""

import os
import sys
import tempfile
import time
from pathlib import Path

from programs import RUNNER, tune
from projects import reference, write_project

RUNNERS = 16
TARGET = 13
CONFIGURATIONS_EACH = 12
SOURCE = """#include <unistd.h>
float kernel(float *out) {
  usleep(400000);
  out[0] = 1;
  return x * x;
}
"""


def measure(runners):
    """Configurations a second, from the start of the command to its end."""
    count = runners * CONFIGURATIONS_EACH
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        project = write_project(
            Path(folder),
            SOURCE,
            {"x": f"range(1, {count + 1})"},
            Iterations=3,
            ReferenceArguments=[reference("out", "1")],
        )
        start = time.monotonic()
        summary = tune(
            project, "--strategy", "exhaustive", "--runner", RUNNER, "--runners", runners, "-j", 1
        )
        seconds = time.monotonic() - start
    assert (summary["measured"], summary["failed"]) == (count, 0)
    print(f"| {runners} | {count} | {seconds:.1f} | {count / seconds:.2f} |")
    return count / seconds


print("| Runners | Configurations | Seconds | Per second |\n|---|---|---|---|")
one = measure(1)
gain = measure(RUNNERS) / one
print(f"\n{RUNNERS} runners give {gain:.1f} times the throughput of one; the target is {TARGET}.")
sys.exit(gain < TARGET)

"""A run in which one configuration hangs once, so that a test can strike the runner that has it."""

import json
import subprocess
from pathlib import Path

from programs import KDYNO, PATIENCE_S, t4_results, wait_until
from projects import write_project

COUNT = 8
# A launch is held the first time that WHEN is true, and says who has it.
SOURCE = r"""
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "one.h"

float kernel(float *out) {
  static int launches;
  launches++;
  int note = WHEN ? open("NOTE", O_WRONLY | O_CREAT | O_EXCL, 0600) : -1;
  if (note >= 0) {
    const char *job = getenv("SLURM_JOB_ID");
    dprintf(note, "%d %d %s\n", getppid(), getpid(), job ? job : "0");
    for (;;)
      pause();
  }
  out[0] = ONE;
  return x;
}
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def start(*arguments):
    command = [KDYNO, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process, status=0):
    out, err = process.communicate(timeout=PATIENCE_S)
    assert process.returncode == status and "Sanitizer" not in err, out + err
    return out, err


class Hostage:
    def __init__(self, folder, note, when="x == 4"):
        self.note = note
        source = SOURCE.replace("NOTE", str(note)).replace("WHEN", when)
        self.project = write_project(folder, source, {"x": f"range(1, {COUNT + 1})"})
        (folder / "one.h").write_text("#define ONE 1\n")
        self.options = ["--strategy", "exhaustive", "--jobs", 1, "--timeout", PATIENCE_S]

    def take(self, *arguments):
        """Tunes until the launch is held."""
        self.tuner = start("tune", self.project, "--json", *self.options, *arguments)
        wait_until(lambda: self.tuner.poll() is not None or self.read_note())
        assert self.read_note(), self.tuner.communicate()
        self.runner, self.worker, self.job = map(int, self.read_note())

    def read_note(self):
        return self.note.exists() and self.note.read_text().split()

    def wait_until_gone(self):
        wait_until(lambda: not is_running(self.runner) and not is_running(self.worker), 60)

    def expect_every_result_once(self):
        """Returns what the tuner printed."""
        out, err = finish(self.tuner)
        summary = json.loads(out)
        assert (summary["measured"], summary["failed"]) == (COUNT, 0), err
        assert summary["best"]["configuration"] == {"x": 1}
        stored = sorted(result["configuration"]["x"] for result in t4_results(self.project))
        assert stored == list(range(1, COUNT + 1))
        self.wait_until_gone()
        return err

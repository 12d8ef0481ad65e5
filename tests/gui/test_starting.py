"""Journeys from a file to a window that shows it."""

import json
import re

from programs import kdyno
from projects import write_project

BARE_KERNEL = """\
#ifndef STEP
#define STEP 1
#endif
void twice(float *out, const float *in, int n) {
  for (int i = 0; i < n; i += STEP)
    for (int j = i; j < i + STEP; j++) out[j] = 2 * in[j];
}
"""


def test_a_bare_kernel_becomes_a_header(launch, tmp_path):
    kernel = tmp_path / "twice.c"
    kernel.write_text(BARE_KERNEL)
    window = launch()
    window.press("New from a Kernel File…")
    window.choose_file("New from a Kernel File", kernel)
    window.find("3 of 3 valid")
    assert [path.name for path in tmp_path.iterdir()] == ["twice.c"]

    window.tune()
    header = tmp_path / "winner.h"
    window.export("C Header…", header)
    assert re.search(r"^#define STEP [124]$", header.read_text(), re.MULTILINE)
    window.key("ctrl+s")
    window.wait(kernel.with_suffix(".json").exists)
    assert kernel.read_text() == BARE_KERNEL
    window.quit()

    window = launch()
    window.click(window.find("twice.c", "list item"))
    window.find("Finished in .* 3 configurations .*")


def test_a_recording_dropped_on_the_editor_opens_with_no_project(launch, tmp_path):
    project = write_project(tmp_path / "project")
    kdyno("tune", project)
    recording = tmp_path / "alone" / "recorded.json"
    recording.parent.mkdir()
    recording.write_text(kdyno("export", project.with_suffix(".kdyno"), "--format", "t4").stdout)
    window = launch(project)
    source = window.find("Source of kernel.c")
    window.drop(recording, source, lambda: not window.search("Source of kernel.c"))
    assert sorted(window.column("x")) == ["1", "2", "3"]
    assert list(recording.parent.iterdir()) == [recording]


def test_a_named_command_waits_for_approval(launch, tmp_path):
    ran = tmp_path / "ran"
    project = write_project(tmp_path, Generator=["sh", "-c", f"touch {ran}; cat kernel.c"])
    window = launch(project)
    window.fill("Values of x", "[1]")
    window.find("1 of 1 valid")
    window.key("F5")
    window.find("sh -c 'touch .*")
    assert not ran.exists()
    window.answer("Allow the Project’s Commands?", "alt+a")
    window.find("Finished in .*")
    assert ran.exists()
    window.quit_and_discard()
    assert json.loads(project.read_text())["ConfigurationSpace"]["TuningParameters"][0] == {
        "Name": "x",
        "Values": "[3, 1, 2]",
    }

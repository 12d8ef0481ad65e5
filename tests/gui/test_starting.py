"""Journeys from a file to a window that shows it."""

import json
import os
import re
from pathlib import Path

from programs import kdyno
from projects import TIMED_BY_X, write_project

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
    window.click(window.find("twice", "list item"))
    window.find("Ready to Tune")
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


TWO_KERNELS = (
    """\
#define BLOCK 64
void other(float *out, int n) { for (int i = 0; i < n; i++) out[i] = BLOCK; }
"""
    + BARE_KERNEL
)


def test_pasted_text_is_tuned_survives_a_crash_and_is_saved(launch, desktop, tmp_path):
    """By keyboard alone."""
    copied = tmp_path / "copied"
    copied.write_text(TWO_KERNELS)
    with desktop.file_manager(copied, "as text"):
        window = launch()
        window.find("Paste a Kernel")
        window.wait(lambda: window.active_title() == "Kernel Dyno")
        window.key("ctrl+v")
        usual = window.find("twice", "list item")
    window.wait(lambda: usual.has_state("focused"))
    assert window.search("other", "list item")
    window.key("Return")
    window.find("Ready to Tune")
    window.key("Return")
    window.find("Finished in .*")

    drafts = Path(os.environ["XDG_STATE_HOME"]) / "kernel-dyno" / "drafts"
    window.wait(lambda: any("confirmed" in path.read_text() for path in drafts.glob("?" * 64)))
    window.process.kill()
    window.process.wait()
    window = launch()
    window.click(window.find("twice.c", "list item"))
    window.find("Finished in .*")
    window.key("ctrl+s")
    window.wait(lambda: window.active_title().startswith("Save the Source"))
    window.key("ctrl+a")
    window.type(str(tmp_path / "twice.c"))
    window.key("Return")
    window.wait(lambda: window.active_title() == "twice – Kernel Dyno")
    window.quit()
    assert (tmp_path / "twice.c").read_text() == TWO_KERNELS
    assert kdyno("export", tmp_path / "twice.kdyno", "--format", "flags").stdout.startswith("-D")
    assert not list(Path(os.environ["XDG_DATA_HOME"]).glob("kernel-dyno/untitled/*"))


def test_a_constant_becomes_a_parameter_in_one_step(launch, tmp_path):
    window = launch(write_project(tmp_path, "enum { K_2 = 8 };\n" + TIMED_BY_X))
    window.find("3 of 3 valid")
    window.key(*["Right"] * 9, "ctrl+shift+m")
    values = window.find("Values of K_2")
    window.wait(lambda: values.has_state("focused") or values.children[0].has_state("focused"))
    window.find(r"\d\d of \d\d valid")
    window.key("ctrl+z")
    window.find("3 of 3 valid")
    window.quit()


def test_a_recording_dropped_on_the_editor_opens_with_no_project(launch, tmp_path):
    project = write_project(tmp_path / "project")
    kdyno("tune", project)
    recording = tmp_path / "alone" / "recorded.json"
    recording.parent.mkdir()
    recording.write_text(kdyno("export", project.with_suffix(".kdyno"), "--format", "t4").stdout)
    window = launch(project)
    source = window.find("Source of kernel.c")
    window.drop(recording, source)
    window.wait(lambda: not window.search("Source of kernel.c"))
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

"""Journeys that run a kernel once, pause a tune, or watch one."""

import re
import signal
import subprocess

from cuda_double import use_double, use_ncu_double
from programs import KDYNO, kdyno, t4_results
from projects import CUDA_KERNEL, array, reference, write_project

SQUARES = """#include <stdio.h>
float kernel(float *out) {
  for (int i = 0; i < 1000; i++) if (i != 900) out[i] = i == 700 ? -1 : i * i;
  puts("squared");
  return x;
}
"""


def test_run_once_marks_a_mismatch_and_shows_the_output(launch, tmp_path):
    check = [reference("out", "i * i")]
    window = launch(
        write_project(
            tmp_path, SQUARES, Arguments=[array("out", "25 * 40")], ReferenceArguments=check
        )
    )
    window.find("3 of 3 valid")
    window.key("ctrl+r")
    window.find("2 of 1,000 elements wrong")
    window.wait(lambda: window.active_title() == "Run Once")
    window.find(r"Row 17, column 20\nGot -1, expected 490000, difference -4.9e\+05")
    window.find("Wrong in rows 17 and 22, column 20.")
    window.key("F8")
    window.find("Row 22, column 20\nNot written, expected 810000")
    # Its 40 columns of square cells fill the width.
    _, _, width, height = (picture := window.find("Map of the whole array")).box
    window.click(picture, across=20.5 / 40, down=17.5 / 40 * width / height)
    window.find("Row 17, column 20\n.*")
    window.key("alt+r")
    window.type("100")
    window.key("Return")
    window.find("Row 7, column 0\n.*")
    window.key("alt+m")
    first = ["7, 0", "-1", "490000", "-4.9e+05", "Wrong value"]
    window.wait(lambda: window.find("Elements").children[1].labels()[:5] == first)
    window.key("alt+o")
    assert "squared" in window.find("Output of the kernel").text
    window.key("Escape")
    window.wait(lambda: window.active_title().endswith("Kernel Dyno"))
    window.quit()


def test_a_profiled_row_gets_counters(launch, tmp_path, monkeypatch, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    use_ncu_double(monkeypatch, tmp_path, {"k": {"dram__bytes_read.sum": ["byte", 512]}})
    keys = {"GlobalSize": {"X": "1"}, "LocalSize": {"X": "x"}, "KernelName": "k", **CUDA_KERNEL}
    project = write_project(tmp_path, "__global__ void k(float *o) { *o = 1; }", {"x": [1]}, **keys)
    kdyno("tune", project)
    window = launch(project)
    window.click_row(0)
    window.key("Menu")
    window.key("f")
    window.wait(lambda: window.find("Counters").labels()[-1:] == ["512"])
    window.key("Escape")
    window.wait(lambda: window.column("DRAM Bytes") == ["512"])
    window.quit()


def test_a_tune_is_paused_edited_beside_and_resumed(launch, tmp_path):
    project = write_project(tmp_path, parameters={"x": {"Values": "range(1, 10000)"}})
    window = launch(project)
    window.press("Tune")
    window.find("Searching: .*")
    window.key("ctrl+p")
    window.find("Paused. .*")
    window.click(window.find("Source of kernel.c"))
    window.key("ctrl+End")
    window.type("int more;")
    window.press("Resume")
    window.find("This run goes on with the source from before your edits.")
    window.press("Stop")
    count = re.search(r"(\d+) configuration", window.find("Stopped after .*").name)[1]
    assert len(t4_results(project)) == int(count)


def test_results_are_replayed_and_left_as_they_were(launch, tmp_path):
    project = write_project(tmp_path / "project", parameters={"x": list(range(1, 7))})
    kdyno("tune", project)
    results = tmp_path / "recording.kdyno"
    project.with_suffix(".kdyno").rename(results)
    before = results.read_bytes()
    window = launch(results)
    window.find("Finished in .*")
    window.press("Replay")
    show_runs = window.find("Runs", "tab")
    window.click(show_runs)
    window.find("recording.kdyno")
    window.find("Finished in .* 6 configurations.*")
    window.quit()
    assert results.read_bytes() == before


def test_a_tune_in_a_terminal_is_followed(launch, tmp_path):
    project = write_project(tmp_path, parameters={"x": {"Values": "range(1, 10000)"}})
    window = launch(project)
    window.find("No Results Yet")
    with subprocess.Popen([KDYNO, "tune", project], stdout=subprocess.DEVNULL) as tuner:
        try:
            first = window.find("Unfinished .*").name
            window.wait(lambda: window.find("Unfinished .*").name != first)
        finally:
            tuner.send_signal(signal.SIGINT)
    window.find(f"Stopped after .* {len(t4_results(project))} configurations.*")


def test_changing_the_clocks_needs_consent(launch, tmp_path):
    project = write_project(tmp_path, parameters={"x": [1], "nvml_gr_clock": [900]})
    window = launch(project)
    window.press("Tune")
    window.find("Change the GPU’s Settings.")
    assert not project.with_suffix(".kdyno").exists()

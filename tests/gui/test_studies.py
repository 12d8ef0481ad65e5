"""Journeys through the Compare, Code and Runs views, and the export dialog."""

import json

from programs import kdyno
from projects import TIMED_BY_X, write_project

VALUES = {"x": {"Values": "[4, 1, 2]", "Default": 4}}


def show(window, view):
    window.click(window.find(view, "tab"))


def choose(window, name, *keys):
    """Picks from a drop-down list."""
    window.click(window.find(name))
    window.key(*keys, "Return")


def act(window, item):
    """Picks from the menu of the second row."""
    window.point(window.row_widgets()[1].children[0])
    window.desktop.xdotool("click", 3)
    window.find("_?Copy as Flags")
    window.key(item)


def use_run(window, item, key):
    window.click(window.find("Use This Run"))
    window.find(f"_?{item}")
    window.key(key)


def wait_for_text(window, name, *parts):
    window.wait(lambda: (found := window.search(name)) and all(p in found.text for p in parts))


def test_an_edit_is_tuned_again_compared_and_taken_back(launch, tmp_path):
    project = write_project(tmp_path, parameters=VALUES)
    kdyno("tune", project)
    window = launch(project)
    window.find("Finished in .*")
    window.key("ctrl+End", "Up", "End", "Left", "Left", "Left")
    window.type(" / 2.0f")
    window.find("These results are from another version .*")
    window.press("Tune Again")
    # The views move up when the banner goes.
    window.wait(lambda: not window.search("These results are from another version .*"))
    window.find("Finished in .*")
    show(window, "Runs")
    window.find("Run 2 is 2.00× as fast as Run 1. .* timed apart, .* load .*")
    show(window, "Changes")
    wait_for_text(window, "Changes between the runs", "=== kernel.c", "\n-float", "x / 2.0f; }")

    show(window, "Winners")
    window.click(window.find("Run"))
    window.find("Run 1 · 1.00 ms.*")
    window.key("Down", "Return")
    window.find("Run 1 takes 2.00× as long as Run 2.*")
    use_run(window, "Restore in the Editor", "r")
    window.find("These results are from another version .*")
    use_run(window, "Show in All Views", "s")
    window.wait(lambda: not window.search("These results are from another version .*"))
    window.quit()


def test_two_configurations_are_compared_down_to_their_code(launch, tmp_path):
    project = write_project(tmp_path, parameters=VALUES)
    kdyno("tune", project)
    window = launch(project)
    show(window, "Compare")
    window.find(r"#\d takes 4.00× as long as #\d. The difference is real .*")
    window.click_row(1)
    window.find(r"#\d takes 2.00× as long as #\d.*")

    # The code comes from the run, whatever has become of the file.
    (tmp_path / "kernel.c").write_text("float kernel(float *out) { *out = 1; return 0; }\n")
    show(window, "Code")
    window.press("Compile")
    window.find(r"#\d · Source stored with Run 1 · .*")
    choose(window, "Kind of code", "Down")
    wait_for_text(window, "Code of the configuration", "#define x 2", "return x;")
    choose(window, "Second configuration", "Home", "Down")
    wait_for_text(window, "Code of the second configuration", "#define x 1")
    window.click(window.find("Diff"))
    wait_for_text(window, "Changes in the code", "-#define x 1", "+#define x 2")


def test_an_export_is_previewed_by_another_objective_and_saved(launch, tmp_path):
    metrics = {"Metrics": [{"Name": "room", "Expression": "10 * x"}]}
    project = write_project(tmp_path, parameters=VALUES, top=metrics)
    kdyno("tune", project)
    window = launch(project)
    window.find("Finished in .*")
    window.key("ctrl+e")
    wait_for_text(window, "Preview of the export", "#define x 1")
    window.wait(lambda: window.active_title() == "Export")
    window.key("alt+w")
    window.find("room")
    window.key("Down", "Return")
    wait_for_text(window, "Preview of the export", "#define x 4")
    window.key("alt+s")
    window.wait(lambda: window.active_title() == "Export Results")
    window.key("Return")
    window.find("Exported .*")
    assert "#define x 4" in (tmp_path / "project-tuned.h").read_text()

    window.export("Chart as SVG…", tmp_path / "chart.svg")
    assert "<svg" in (tmp_path / "chart.svg").read_text()


def test_a_row_is_copied_and_made_the_default(launch, tmp_path):
    source = "#define x 4\n" + TIMED_BY_X
    project = write_project(tmp_path, source, VALUES, CompilerOptions=["-DSPAN={2**x}"])
    kdyno("tune", project)
    window = launch(project)
    window.click_row(1)
    act(window, "d")
    window.find(r"#\d is now the default")
    act(window, "e")
    wait_for_text(window, "Preview of the export", "#define x 2", "Picked from the results")
    window.wait(lambda: window.active_title().startswith("Export #"))
    window.key("Escape")
    window.wait(lambda: window.active_title().endswith("Kernel Dyno"))
    act(window, "c")
    window.find("(?s).*kernel.c:1: change “#define x 4” to “#define x 2”.*")
    window.click(window.find(r"Values of x"))
    window.key("ctrl+s")
    window.wait(lambda: "•" not in window.active_title())
    assert (
        json.loads(project.read_text())["ConfigurationSpace"]["TuningParameters"][0]["Default"] == 2
    )
    window.key("ctrl+a", "ctrl+v")
    wait_for_text(window, "Values of x", "-Dx=2 -DSPAN=4 -O3")

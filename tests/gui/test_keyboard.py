"""Journeys with no pointer."""

import json

from programs import kdyno
from projects import write_project

SOURCE = "float kernel(float *out) { *out = 1; return x; }\n"


def test_from_opening_to_an_export_by_keyboard_alone(launch, tmp_path):
    project = write_project(tmp_path, SOURCE, {"x": {"Values": "[4, 1]", "Default": 4}, "z": [7]})
    window = launch()
    window.find("Open")
    window.key("ctrl+o")
    window.choose_file("Open File", project)
    window.await_focus("Source of kernel.c")
    window.key("End", "Left", "Left", "Left")
    window.type(" * y")

    window.key("F6")
    window.await_focus("Parameters", "tab")
    window.tab_to("Add Parameter", "button")
    window.key("space")
    window.await_focus("Name of parameter 3")
    window.type("y\t[1, 3]")
    window.find("4 of 4 valid")
    window.key("ctrl+s", "F5")
    window.find("Finished in .*")

    window.key("F6", "Right")
    window.find("Scatter chart")
    window.key("F6", "space", "Down")
    window.wait(lambda: "x=1, z=7, y=3" in window.details())
    window.key("alt+5")
    window.find(r"#\d takes 3.00× as long as #\d.*")
    # The table is one stop, however many rows it has.
    window.key("Tab")
    window.await_focus("Use This Result")
    window.key("shift+Tab", "shift+Tab")
    window.await_focus("Sort")
    window.key("shift+Tab")
    window.await_focus(r"\d constant columns?")
    assert "z" not in window.titles()
    window.key("space")
    window.wait(lambda: "z" in window.titles())
    window.key("Tab", "space")
    window.find("_?Descending")
    window.key("d")
    window.wait(lambda: window.column("x") == ["4", "4", "1", "1"])

    window.key("ctrl+e")
    window.wait(lambda: window.active_title() == "Export")
    window.wait(lambda: "#define x 1" in window.find("Preview of the export").text)
    window.key("alt+s")
    window.save_export(header := tmp_path / "winner.h")
    assert "#define y 1" in header.read_text()
    assert json.loads(kdyno("space", project, "--json").stdout)["valid"] == 4
    window.quit()


def test_panes_hide_and_maximise_and_stay_so(launch, tmp_path, settings):
    project = write_project(tmp_path)
    kdyno("tune", project)
    landmarks = {
        "editor": "Source of kernel.c",
        "pages": "Values of x",
        "view": "Live",
        "table": "Filter",
    }

    def shows(*panes):
        any_of, wanted = "|".join(landmarks.values()), {landmarks[pane] for pane in panes}
        window.wait(lambda: {found.name for found in window.search_all(any_of)} == wanted)

    window = launch(project)
    shows("editor", "pages", "view", "table")
    window.await_focus("Source of kernel.c")
    window.key("ctrl+m")
    shows("editor")
    window.key("ctrl+m")
    shows("editor", "pages", "view", "table")
    window.click(window.find_shown("Live", "tab"))
    window.await_focus("Live", "tab")
    window.key("ctrl+m")
    shows("view")
    window.key("ctrl+m")
    window.click(window.find_shown("Source of kernel.c"))
    window.await_focus("Source of kernel.c")
    window.key("F9", "shift+F12")
    shows("pages", "view")
    window.await_focus("Parameters", "tab")
    window.quit()

    window = launch(project)
    window.find("Finished in .*")
    shows("pages", "view")
    window.find("Maximise the Pages").activate()
    shows("pages")
    window.key("ctrl+f")
    shows("editor", "pages", "view")
    window.key("ctrl+question")
    window.wait(lambda: window.active_title() == "Kernel Dyno")
    window.find("Maximise or restore the pane")
    window.key("Escape")
    window.wait(lambda: window.active_title().startswith("project"))
    window.quit()

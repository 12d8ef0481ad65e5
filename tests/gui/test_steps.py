"""Making a pipeline in the window."""

import json

from projects import array, reference, write_project

FIRST = "float kernel(float *out) { out[0] = 1; return 3 * x; }\n"
SECOND = "float add(float *out, float n) { out[0] += n; return x; }\n"


def test_a_kernel_becomes_a_pipeline_and_is_tuned(launch, tmp_path):
    (tmp_path / "add.c").write_text(SECOND)
    keys = {"Arguments": [array("out", 1)], "ReferenceArguments": [reference("out", "8")]}
    project = write_project(tmp_path, FIRST, {"x": [1]}, **keys)
    window = launch(project)
    window.click(window.find("Steps", "tab"))
    window.press("Add Step")
    window.type("add")
    window.click(window.find("Details of add"))
    window.fill("Source file of add", "add.c")
    window.key("Tab", "Tab", "Tab", "space")
    window.find("Argument of argument 1")
    window.type("out")
    window.key("Tab", "Tab", "Tab", "Tab", "space")
    window.find("Argument of argument 2")
    window.type("n")
    window.find("Argument of n")
    window.find("add.c", "tab")
    window.key("Tab", "space")
    types = window.find("Type of n")
    window.wait(lambda: "half" in types.labels())
    # Newer GTKs start in the search field, and older ones on the first row.
    window.key("Down", "Home", "Down", "Return")
    window.fill("Value of n", "7")
    window.find("Put add in a group").activate()
    window.find("Details of step 2")
    window.key("ctrl+z", "ctrl+s")
    window.wait(lambda: "Steps" in project.read_text())
    n = {"Name": "n", "Type": "float", "FillValue": 7}
    assert json.loads(project.read_text())["KernelSpecification"]["Steps"] == [
        {"KernelName": "kernel"},
        {"KernelName": "add", "KernelFile": "add.c", "Arguments": ["out", n]},
    ]
    window.tune()
    window.find("Steps: kernel 75%, add 25%")
    window.quit()

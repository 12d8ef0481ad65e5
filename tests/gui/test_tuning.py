"""Journeys from a project to its winner."""

import json
import re

from programs import kdyno, t4_results
from projects import write_project


def edit_project(path, values):
    project = json.loads(path.read_text())
    project["ConfigurationSpace"]["TuningParameters"][0]["Values"] = values
    path.write_text(json.dumps(project))
    return path


def test_an_edited_example_is_tuned_and_its_winner_exported(launch, examples, tmp_path):
    project = examples / "matmul-opencl" / "matmul.json"
    project.write_text(project.read_text().replace("512", "128"))
    window = launch(project)
    window.find(r"\d+ of 54 valid")
    window.fill("Values of block_size_x", "[16]")
    window.fill("Values of block_size_y", "[16]")
    window.fill("Values of tile_size_y", "[1, 2]")
    window.find("4 of 6 valid")

    window.tune()
    rows = window.rows("Status", "block_size_x", "block_size_y", "tile_size_x", "tile_size_y")
    assert len(rows) == 4
    assert [row["Status"] for row in rows].count("Winner") == 1

    header = tmp_path / "winner.h"
    window.export("C Header…", header)
    best = json.loads(kdyno("export", project.with_suffix(".kdyno"), "--format", "json").stdout)
    defined = dict(re.findall(r"^#define (\w+) (\d+)$", header.read_text(), re.MULTILINE))
    shown = next(row for row in rows if row["Status"] == "Winner")
    assert len(best["configuration"]) == 4
    for name, value in best["configuration"].items():
        assert defined[name] == shown[name] == str(value)


def test_every_failure_is_a_row_with_its_reason(launch, cases):
    window = launch(cases / "faults-c.json")
    window.tune()
    window.find("9 failed .*")
    rows = window.all_rows("MODE", "Time", "Reason")
    assert sorted(int(row["MODE"]) for row in rows if row["Reason"]) == list(range(1, 10))
    assert sorted(int(row["MODE"]) for row in rows if row["Time"]) == [0, 10, 11]

    window.click_title("MODE")
    window.wait(lambda: window.column("MODE")[:8] == [str(mode) for mode in range(8)])
    window.click_row(3)
    window.wait(lambda: re.search(r"MODE=3\nCompiler Log\n.*faults\.c", window.details(), re.S))
    window.click_title("MODE")
    window.wait(lambda: window.column("MODE")[0] == "11")
    assert "MODE=3" in window.details()
    window.quit()


def test_stopping_keeps_the_results_so_far(launch, cases):
    # Each further value is a working configuration, and there are too many to finish.
    project = edit_project(cases / "faults-c.json", "[0] + list(range(100, 10000))")
    window = launch(project)
    window.click(window.find_shown("Start Tuning", "button"))
    window.find("Searching: .*")
    assert window.row_widgets()
    window.press("Stop")
    count = re.search(r"(\d+) configuration", window.find("Stopped after .*").name)[1]
    assert len(t4_results(project)) == int(count)


def test_stored_results_are_picked_from_the_chart_and_exported(launch, tmp_path):
    project = write_project(tmp_path / "project", parameters={"x": [3]})
    kdyno("tune", project)
    window = launch(project)
    window.find("Finished in .* 1 configuration .*")

    # The only point is half way along the x axis, and a quarter up from 2 to 10 ms.
    chart = window.find("Chart of time per configuration")
    (row,) = window.row_widgets()
    window.click(chart, across=0.545, down=0.66)
    window.wait(lambda: row.has_state("selected"))
    window.wait(lambda: "Samples" in window.details())

    winner = tmp_path / "winner.json"
    window.export("Winner as JSON…", winner)
    assert json.loads(winner.read_text())["configuration"] == {"x": 3}

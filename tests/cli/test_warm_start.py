"""Results of another source or device guide a search, and are never its results."""

import json
import shutil

import pytest
from programs import kdyno, t4_results, tune
from projects import TIMED_BY_X, write_project

VALUES = {"x": [6, 5, 4, 3, 1, 2]}
SLOWER = TIMED_BY_X.replace("return x", "return 10 * x")


def order(project):
    return [result["configuration"]["x"] for result in t4_results(project)]


@pytest.fixture
def edited(tmp_path):
    tune(write_project(tmp_path, parameters=VALUES))
    return write_project(tmp_path, SLOWER, VALUES)


def test_after_an_edit_the_earlier_leaders_follow_the_baseline(edited):
    done = kdyno("tune", edited, "--json", "-j1")
    summary = json.loads(done.stdout)
    assert order(edited)[:3] == [6, 1, 2]
    assert (summary["measured"], summary["reused"], summary["best"]["time_ms"]) == (6, 0, 10)
    assert "guide this search" in done.stderr


@pytest.mark.parametrize("option", ["--no-warm-start", "--fresh", "--strategy=exhaustive"])
def test_it_can_be_turned_off(edited, option):
    assert "guide" not in kdyno("tune", edited, "--jobs", 1, option).stderr
    assert order(edited) == VALUES["x"]


def test_parameters_are_matched_by_name(edited):
    write_project(edited.parent, SLOWER, {"new": [7, 8], "x": [9, 8, 2, 7]})
    assert tune(edited, "--budget", 2)["best"]["configuration"] == {"new": 7, "x": 2}


def test_a_replay_takes_no_hints_from_the_run_that_it_replays(edited):
    results = edited.with_suffix(".kdyno")
    copy = shutil.copy(results, edited.with_name("copy.kdyno"))
    for store in (copy, results, results):
        done = kdyno("tune", "--replay", results, "--results", store, "--budget", 2)
        assert "guide" not in done.stderr


@pytest.mark.parametrize("strategy", ["auto", "genetic"])
def test_an_import_guides_the_replay_of_another_device(tmp_path, strategy):
    for name, scale in (("fast", 1), ("slow", 3)):
        results = [
            {"configuration": {"x": x}, "times": {"runtimes": [scale * (1 + abs(x - 123))]}}
            for x in range(300)
        ]
        (tmp_path / name).write_text(json.dumps({"results": results}))
    store = ("--results", tmp_path / "r.kdyno")
    kdyno("import", tmp_path / "fast", *store)
    options = ("--budget", 1, "--strategy", strategy, *store)
    best = tune(f"--replay={tmp_path / 'slow'}", *options)["best"]
    assert (best["configuration"], best["time_ms"]) == ({"x": 123}, 3)

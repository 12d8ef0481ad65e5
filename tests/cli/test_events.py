"""What a program that drives kdyno tune relies on. tests/python has the rest."""

import json

from programs import kdyno, tune
from projects import write_project

SOURCE = "float kernel(float *out) { out[0] = 1; return x; }"


def test_adopted_results_are_not_trusted_by_later_runs(tmp_path):
    project = write_project(tmp_path, SOURCE, {"x": [1, 50]})
    cache = tmp_path / "cache.json"
    entries = {"50": {"x": 50, "time": 55.0}, "9": {"x": 9, "time": 9.0}}
    cache.write_text(json.dumps({"tune_params_keys": ["x"], "cache": entries}))
    lines = kdyno("tune", project, "--events", "--adopt", cache).stdout.splitlines()
    events = [event for event in map(json.loads, lines) if event["event"] == "result"]
    assert [(e["time_ms"], e["reused"]) for e in events] == [(1, False), (55, True)]
    assert tune(project)["measured"] == 1

    cache.write_text(cache.read_text().replace('"x"', '"y"'))
    assert "parameters are not" in kdyno("tune", project, "--adopt", cache, status=2).stderr


def test_adopted_results_go_where_a_sample_disagrees(tmp_path):
    """Since the recording, an edit has made y=2 fast, and mended x=4."""
    source = SOURCE.replace("return x", "return y == 2 ? 1 : 10 * x")
    project = write_project(tmp_path, source, {"x": [1, 2, 3, 4], "y": [0, 1, 2]})
    entries = {
        f"{x},{y}": {"x": x, "y": y, "time": 10.0 * x if x < 4 else "RuntimeFailedConfig"}
        for x in (1, 2, 3, 4)
        for y in (0, 1, 2)
    }
    cache = tmp_path / "cache.json"
    cache.write_text(json.dumps({"tune_params_keys": ["x", "y"], "cache": entries}))
    summary = tune(project, "--adopt", cache)
    assert (summary["best"]["configuration"]["y"], summary["failed"]) == (2, 0)
    assert summary["reused"] > 0


def test_an_unanswered_question_stops_the_run(tmp_path):
    project = write_project(tmp_path, SOURCE, {"x": [1, 2]})
    printed = kdyno("tune", project, "--events", "--ask=cost", input="", status=130).stdout
    assert "got no JSON object" in printed
    assert "needs --events" in kdyno("tune", project, "--ask=cost", status=2).stderr

import csv
import io
import json

import pytest
from programs import kdyno, tune
from projects import write_project

METRICS = [
    {"Name": "work", "Expression": "x ** 2"},
    {"Name": "work/ms", "Expression": "work / time_ms"},
]


def write(folder, objective=None, metrics=METRICS):
    return write_project(folder, top={"Metrics": metrics, "Objective": objective})


def export(folder, *arguments, **options):
    return kdyno("export", folder / "project.kdyno", "--format", *arguments, **options)


def test_the_winner_is_the_best_within_the_bound(tmp_path):
    best = tune(write(tmp_path, {"Name": "work/ms", "Bound": "time < 2.5"}))["best"]
    assert best["configuration"] == {"x": 2}
    assert best["objective"] == {
        "name": "work/ms",
        "value": 2,
        "maximize": True,
        "bound": "time < 2.5",
    }
    assert export(tmp_path, "flags").stdout == "-Dx=2 -O3\n"


def test_export_picks_by_another_objective(tmp_path):
    assert tune(write(tmp_path))["best"]["configuration"] == {"x": 1}
    for objective, x in [("work/ms", 3), ("min:work", 1), ("max:time", 3), ("time", 1)]:
        best = json.loads(export(tmp_path, "json", "--objective", objective).stdout)
        assert best["configuration"] == {"x": x}
    refusal = export(tmp_path, "json", "--objective", "speed", status=2).stderr
    assert "time, energy, power, " in refusal and "work, work/ms" in refusal


def test_an_objective_with_no_values_is_refused(tmp_path):
    tune(write(tmp_path, metrics=[{"Name": "regs", "Expression": "registers"}]))
    assert "“regs”" in export(tmp_path, "json", "--objective", "regs", status=2).stderr


def test_an_edited_metric_applies_to_reused_results(tmp_path):
    tune(write(tmp_path))
    summary = tune(write(tmp_path, metrics=[{"Name": "work", "Expression": "10 * x"}]))
    assert summary["measured"] == 0
    rows = list(csv.DictReader(io.StringIO(export(tmp_path, "csv").stdout)))
    assert sorted(float(row["work"]) for row in rows) == [10, 20, 30]
    assert "work/ms" not in rows[0]


@pytest.mark.parametrize("is_moved", [False, True])
def test_export_spares_the_files_of_the_run(tmp_path, is_moved):
    project = write(tmp_path / "project")
    tune(project)
    folder = tmp_path if is_moved else project.parent
    results = project.with_suffix(".kdyno").rename(folder / "project.kdyno")
    for path in (results, project, project.with_name("kernel.c")):
        before = path.read_bytes()
        assert "another file" in export(folder, "json", "-o", path, status=2).stderr
        assert path.read_bytes() == before
    for _ in range(2):
        export(folder, "json", "-o", project.with_name("best.json"))


def test_the_summary_has_the_front_and_doubts_a_mostly_idle_window(tmp_path):
    source = "#include <unistd.h>\nfloat kernel(float *o) { *o = 1; usleep(1e3); return x / 1e2; }"
    project = write_project(tmp_path, source, {"x": [1]}, Power={"Command": "echo 50"})
    text = kdyno("tune", project).stdout
    assert " J at 50 W\n" in text and "of the power window" in text
    assert [point["configuration"] for point in tune(project)["pareto"]] == [{"x": 1}]
    assert "pareto" not in tune(write(tmp_path / "unmetered"))

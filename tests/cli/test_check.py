"""kdyno check times the stored winners again."""

import json
import sqlite3
from contextlib import closing

import pytest
from programs import RUNNER, kdyno, tune
from projects import TRADE_OFF, write_project, write_sized_project

SIZES = [10, 20]


@pytest.fixture
def project(tmp_path):
    path = write_sized_project(tmp_path, "n * x", SIZES, {"x": [2, 1]})
    tune(path)
    return path


def check(project, *arguments, **options):
    return json.loads(kdyno("check", project, "--json", *arguments, **options).stdout)


def verdicts(report):
    return [report["verdict"], *(winner["verdict"] for winner in report["winners"])]


def test_an_unchanged_project_passes_and_the_results_stay_as_they_were(project):
    results = project.with_suffix(".kdyno").rename(project.with_name("kept.kdyno"))
    before = results.read_bytes(), sorted(project.parent.iterdir())
    report = check(project, "--results", results, "--runner", RUNNER, "--device", "cpu")
    assert verdicts(report) == ["passed"] * 3
    assert [(w["size"], w["time_ms"]) for w in report["winners"]] == [(10, 10), (20, 20)]
    assert (results.read_bytes(), sorted(project.parent.iterdir())) == before


def test_a_slow_down_at_one_size_fails_unless_it_is_tolerated(project):
    write_sized_project(project.parent, "n == 20 ? 24 : 10.5", SIZES, {"x": [2, 1]})
    assert verdicts(check(project, status=1)) == ["slower", "passed", "slower"]
    assert "1.20× the stored" in kdyno("check", project, "--tolerance", "25%").stdout
    assert verdicts(check(project, "--size", "10")) == ["passed", "passed"]
    assert "such as 10%" in kdyno("check", project, "--tolerance", "0.1", status=2).stderr


def test_a_busy_spell_is_no_regression(project):
    spell = "static int launches; int is_busy = launches++ < 150;"
    write_sized_project(project.parent, "is_busy ? 3 * n : n", SIZES, {"x": [2, 1]}, before=spell)
    assert check(project, "--size", "10")["winners"][0]["time_ms"] == 10


def test_a_winner_that_is_now_wrong_fails(project):
    write_sized_project(project.parent, "n", SIZES, {"x": [2, 1]}, wrong_if="n == 10")
    report = check(project, status=1)
    assert verdicts(report) == ["wrong", "wrong", "passed"]
    assert report["winners"][0]["status"] == "correctness"


def test_the_compromise_is_checked_where_it_is_not_the_winner(tmp_path):
    keys = {"ReferenceArguments": None, "parameters": {"x": [1, 2, 3], "unused": [0]}}
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000], **keys)
    tune(project)
    write_sized_project(tmp_path, TRADE_OFF, [10, 1000], wrong_if="x == 2 && n == 10", **keys)
    done = kdyno("check", project, "--json", status=1)
    report = json.loads(done.stdout)
    assert verdicts(report) == ["wrong", "passed", "passed"]
    found = [(c["size"], c["verdict"], c["stored_time_ms"]) for c in report["compromise"]]
    assert found == [(10, "wrong", 1.25), (1000, "passed", 180)]
    assert done.stderr.count("“unused”") == 1


def test_another_kernel_in_the_file_is_passed_over(tmp_path):
    def write(name, time):
        source = f"float {name}(float *out) {{ out[0] = 1; return {time}; }}"
        return write_project(tmp_path, source, {"x": [1]}, KernelName=name)

    tune(write("first", "x"))
    assert "no run of a kernel named “second”" in kdyno("check", write("second", "x")).stderr
    tune(write("second", "9 * x"))
    assert check(write("first", "x"))["winners"][0]["stored_time_ms"] == 1


def test_without_a_reference_the_baseline_says_what_is_right(tmp_path):
    project = write_project(tmp_path)
    tune(project)
    assert check(project)["winners"][0]["compared_with"] == "baseline"
    write_project(tmp_path, "float kernel(float *out) { out[0] = x; return x; }")
    assert "no longer works" in kdyno("check", project, status=1).stderr
    write_project(tmp_path, "no C")
    assert "The baseline (x=3) now fails" in kdyno("check", project, status=1).stderr


def test_what_cannot_be_compared_is_refused(project):
    write_sized_project(project.parent, "n", SIZES, {"x": [2, 3]})
    assert "(x=1) is no longer among" in kdyno("check", project, status=2).stderr
    write_sized_project(project.parent, "n", [30, 10], {"x": [2, 1]})
    assert "At size 30: " in kdyno("check", project, status=2).stderr
    with closing(sqlite3.connect(project.with_suffix(".kdyno"))) as store, store:
        store.execute("UPDATE runs SET device = json_set(device, '$.name', 'Other CPU')")
    assert "is from Other CPU" in kdyno("check", project, "--size", "10", status=2).stderr
    kdyno("check", project, "--results", project.with_name("absent.kdyno"), status=2)
    assert not project.with_name("absent.kdyno").exists()

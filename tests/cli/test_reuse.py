"""Stored results are reused while they are good, and never after."""

import os
import signal
import subprocess

import pytest
from programs import KDYNO, PATIENCE_S, kdyno, processes_of_this_test, t4_results, tune, wait_until
from projects import TIMED_BY_X, array, write_project


def counts(summary):
    return summary["measured"], summary["reused"]


def test_a_second_run_reuses_everything_unless_fresh(tmp_path):
    project = write_project(tmp_path)
    first = tune(project)
    second = tune(project)
    assert (counts(first), counts(second)) == ((3, 0), (0, 3))
    assert second["best"] == first["best"]
    assert counts(tune(project, "--fresh")) == (3, 0)


@pytest.mark.parametrize("values", [[1, 2, 3], [3, 2, 1]])
def test_only_a_new_value_is_measured(tmp_path, values):
    tune(write_project(tmp_path, parameters={"x": [1, 2]}))
    project = write_project(tmp_path, parameters={"x": values})
    assert counts(tune(project)) == (1, 2)
    assert len(t4_results(project)) == 3


@pytest.mark.parametrize(
    "edit",
    [
        {"source": TIMED_BY_X + "int more;\n"},
        {"CompilerOptions": ["-O1"]},
        {"Arguments": [array("out", 2)]},
        {"Check": {"AbsoluteTolerance": 0.5}},
    ],
    ids=["source", "flags", "arguments", "check"],
)
def test_an_edit_is_measured_again(tmp_path, edit):
    tune(write_project(tmp_path))
    assert counts(tune(write_project(tmp_path, **edit))) == (3, 0)


def test_times_from_before_a_header_changed_are_not_ranked(tmp_path):
    source = '#include "sub/outer.h"\nfloat kernel(float *out) { *out = 1; return TIME; }\n'
    project = write_project(tmp_path, source)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "outer.h").write_text('#include "inner.h"\n')
    (tmp_path / "sub" / "inner.h").write_text("#define TIME x\n")
    assert tune(project)["best"]["configuration"] == {"x": 1}
    (tmp_path / "sub" / "inner.h").write_text("#define TIME (10 - x)\n")
    summary = tune(project)
    assert counts(summary) == (3, 0)
    assert (summary["best"]["configuration"], summary["best"]["time_ms"]) == ({"x": 3}, 7)


def test_a_timeout_is_tried_again_under_a_longer_limit(tmp_path):
    source = (
        "#include <unistd.h>\nfloat kernel(float *o) { *o = 1; if (x == 99) sleep(2); return x; }\n"
    )
    project = write_project(tmp_path, source, {"x": [1, 99]})
    assert tune(project, "--timeout", 1)["failed"] == 1
    assert counts(tune(project, "--timeout", 1)) == (1, 1)  # It may have been one stall.
    assert counts(tune(project, "--timeout", 1)) == (0, 2)
    summary = tune(project, "--timeout", 60)
    assert (counts(summary), summary["failed"]) == ((1, 1), 0)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 130)]
)
def test_a_run_that_is_ended_leaves_nothing_behind_and_resumes(tmp_path, number, status):
    reached, gate = tmp_path / "reached", tmp_path / "gate"
    source = f"""#include <stdio.h>
    #include <unistd.h>
    float kernel(float *out) {{ *out = 1;
      if (x == 4 && access("{gate}", F_OK)) {{ fclose(fopen("{reached}", "w")); pause(); }}
      return x;
    }}
    """
    project = write_project(tmp_path, source, {"x": [1, 2, 3, 4, 5]})
    options = ["--strategy", "exhaustive", "--timeout", str(PATIENCE_S)]
    tuner = subprocess.Popen([KDYNO, "tune", project, *options], start_new_session=True)
    wait_until(reached.exists)
    (os.killpg if number == signal.SIGINT else os.kill)(tuner.pid, number)
    assert tuner.wait(PATIENCE_S) == status
    wait_until(lambda: not processes_of_this_test())
    assert os.listdir(os.environ["TMPDIR"]) == []
    assert kdyno("export", tmp_path / "project.kdyno", "--format", "flags").stdout == "-Dx=1 -O3\n"

    gate.touch()
    assert counts(tune(project, *options)) == (2, 3)


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_a_header_found_through_the_environment_is_watched(tmp_path, monkeypatch, variable):
    source = "#include <far.h>\nfloat kernel(float *out) { *out = 1; return x * FAR; }\n"
    project = write_project(tmp_path / "project", source, {"x": [1]})
    monkeypatch.setenv(variable, f"/nowhere:{tmp_path}")
    for far in (2, 3):
        (tmp_path / "far.h").write_text(f"#define FAR {far}\n")
        assert tune(project)["best"]["time_ms"] == far

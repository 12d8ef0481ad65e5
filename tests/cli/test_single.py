"""kdyno run and kdyno inspect."""

import json

import numpy
import pytest
from programs import kdyno
from projects import write_project

SOURCE = """#include <stdio.h>
float kernel(float *out) { printf("x is %d\\n", x); out[0] = x == 1 ? 7 : 5; return x; }
"""


def run(project, *arguments, **options):
    return json.loads(kdyno("run", project, "--json", *arguments, **options).stdout)


def test_run_gives_time_check_and_output_and_stores_nothing(tmp_path):
    project = write_project(tmp_path, SOURCE)
    assert run(project)["compared_with"] == "itself"
    told = run(project, "--set", "x=2")
    assert (told["time_ms"], told["compared_with"], told["output"]) == (2, "baseline", "x is 2\n")
    assert "x is 2" in kdyno("run", project, "--set", "x=2").stdout
    assert not project.with_suffix(".kdyno").exists()


def test_a_wrong_result_fails_and_its_arrays_are_still_saved(tmp_path):
    told = run(write_project(tmp_path, SOURCE), "--set", "x=1", "--save", tmp_path / "a", status=1)
    assert told["status"] == "correctness"
    assert numpy.load(tmp_path / "a" / "out.npy").tolist() == [7]


@pytest.mark.parametrize(
    ("setting", "told"),
    [("x=9", "3, 1, 2"), ("z=1", "has: x"), ("x", "NAME=VALUE"), ("x=1", "x > 1")],
)
def test_a_bad_setting_is_explained(tmp_path, setting, told):
    project = write_project(tmp_path, conditions=["x > 1"])
    assert told in kdyno("run", project, "--set", setting, status=2).stderr


def test_output_that_cannot_be_written_is_a_failure(tmp_path):
    to_full_disk = ["sh", "-c", '"$@" >/dev/full', "sh"]
    done = kdyno("run", write_project(tmp_path), through=to_full_disk, status=1)
    assert "Cannot write to standard output" in done.stderr


def test_inspect_emits_the_prepared_source_without_running_it(tmp_path):
    project = write_project(tmp_path, "float kernel(float *out) { __builtin_trap(); return x; }\n")
    assert "#define x 2" in kdyno("inspect", project, "--set", "x=2", "--emit", "source").stdout
    assert "kernel" in kdyno("inspect", project, "--emit", "asm").stdout

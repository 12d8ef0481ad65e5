import csv
import io
import json
import shlex
import subprocess

import jsonschema
import pytest
from programs import kdyno, tune
from projects import write_project

SOURCE = """#if x == 2
#error no
#endif
float kernel(float *out) { T scaled = scale; out[0] = scaled > 0 && fast; return x; }
"""
PARAMETERS = {"x": [3, 1, 2], "T": ["long double"], "scale": [2.0], "fast": [True]}


@pytest.fixture
def tuned(tmp_path):
    summary = tune(write_project(tmp_path, SOURCE, PARAMETERS), "--strategy", "exhaustive")
    return tmp_path / "project.kdyno", summary


def export(results, name):
    return kdyno("export", results, "--format", name).stdout


def build_and_run(folder, *options):
    (folder / "main.c").write_text(
        '#include "kernel.c"\nint main(void) { float o; int t = kernel(&o); return t + 10 * o; }\n'
    )
    subprocess.run(["cc", "-Werror", *options, "main.c", "-o", "main"], cwd=folder, check=True)
    return subprocess.run([folder / "main"]).returncode


def test_the_kernel_compiles_with_the_header_and_with_the_flags(tuned, tmp_path):
    results, _ = tuned
    kdyno("export", results, "--format", "header", "--output", tmp_path / "tuned.h")
    assert build_and_run(tmp_path, "-include", "tuned.h") == 11
    assert build_and_run(tmp_path, *shlex.split(export(results, "flags"))) == 11


def test_json_is_the_best_object(tuned):
    results, summary = tuned
    assert json.loads(export(results, "json")) == summary["best"]


def test_csv_has_a_row_per_result(tuned):
    rows = csv.DictReader(io.StringIO(export(tuned[0], "csv")))
    assert {row["x"]: row["status"] for row in rows} == {
        "3": "correct",
        "1": "correct",
        "2": "compile",
    }


def test_t4_meets_its_schema(tuned, public_data):
    schema = json.loads((public_data / "schemas" / "t4.json").read_text())
    jsonschema.validate(json.loads(export(tuned[0], "t4")), schema)

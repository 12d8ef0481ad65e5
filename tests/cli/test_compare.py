"""kdyno compare matches two runs, or times two kernels against each other."""

import json

import pytest
from programs import kdyno, tune
from projects import TIMED_BY_X, array, write_cache, write_project, write_sized_project
from timed import write_kernel

QUICK = ["--budget", "0.01s"]


def compare(*arguments, **options):
    return json.loads(kdyno("compare", *arguments, "--json", *QUICK, **options).stdout)


def test_a_run_is_matched_with_a_recording_and_neither_changes(tmp_path):
    tune(write_project(tmp_path))
    times = {"1": 40, "2": 2.5, "3": "RuntimeFailedConfig", "4": 2}
    files = [tmp_path / "project.kdyno", write_cache(tmp_path / "cache.json", "Other", times)]
    before = [path.read_bytes() for path in files]
    found = compare(*files, "--pairs")
    assert (found["matched"], found["with_ratio"], found["second"]["unmatched"]) == (3, 2, 1)
    assert found["first"]["winner"]["second"] == {"outcome": "behind", "value": 40, "slowdown": 20}
    assert found["second"]["winner"]["first"]["outcome"] == "untried"
    assert found["best_for_both"]["configuration"] == {"x": 2}
    assert [pair["ratio"] for pair in found["pairs"]] == [40, 1.25, None]
    assert "is 20.0× off the best of Other." in kdyno("compare", *files).stdout
    assert [path.read_bytes() for path in files] == before


def test_two_configurations_get_a_ratio_or_a_tie(tmp_path):
    project = write_project(tmp_path, parameters={"x": [3, 1, 3.02], "idle": [0, 1]})
    found = compare(project, "--against", "x=1")
    assert (found["verdict"], found["compared_with"]) == ("faster", "first")
    assert [found[f"ratio{end}"] for end in ("_low", "", "_high")] == pytest.approx([1 / 3] * 3)
    assert compare(project, "--against", "x=3.02")["verdict"] == "tie"
    printed = kdyno("compare", project, "--set", "x=1", "--against", "idle=1", *QUICK).stdout
    assert printed.startswith("A tie: both compile to the same code.")
    assert not (tmp_path / "project.kdyno").exists()


def test_a_project_meets_a_run_at_the_size_that_was_tuned(tmp_path):
    project = write_sized_project(tmp_path, "n * x", None, {"x": [1]}, ProblemSize=2)
    tune(project, "--size", 8)
    found = compare(project.with_suffix(".kdyno"), project)
    assert [found[side]["time_ms"] for side in ("first", "second")] == [8, 8]


def test_a_slow_stretch_meets_both_sides(tmp_path):
    # The launches of both count in one place, and each is slower than the last.
    source = (
        "#include <stdio.h>\n#include <stdlib.h>\n"
        'float kernel(float *out) { char text[16]; int n = atoi(getenv("LAUNCHES") ?: "0");\n'
        '  sprintf(text, "%d", n + 1); setenv("LAUNCHES", text, 1);\n'
        "  *out = 1; return x * (1 + n / 100.0); }\n"
    )
    found = compare(write_project(tmp_path, source, {"x": [1, 1.0001]}), "--against", "x=1.0001")
    assert found["verdict"] == "tie" and found["first"]["time_ms"] > 1.5


def test_each_version_is_built_from_its_own_headers(tmp_path):
    source = "#include <cost.h>\nfloat kernel(float *out) { *out = 1; return COST * x; }\n"
    old, new = (
        write_kernel(
            tmp_path / name,
            {"kernel.c": source, "include/cost.h": f"#define COST {cost}\n"},
            {"x": values},
            CompilerOptions=["-Iinclude"],
        )
        for name, cost, values in [("old", 2, [1, 2]), ("new", 3, [4, 2])]
    )
    found = compare(old, new, "--set", "x=2")
    assert (found["verdict"], found["ratio"]) == ("slower", pytest.approx(1.5))
    assert (found["second"]["configuration"], found["second"]["time_ms"]) == ({"x": 2}, 6)


def test_a_stored_run_meets_the_source_as_it_is_now(tmp_path):
    project = write_project(tmp_path)
    tune(project)
    (tmp_path / "kernel.c").write_text(TIMED_BY_X.replace("return x", "return x / 4.0"))
    printed = kdyno("compare", tmp_path / "project.kdyno", project, *QUICK).stdout
    assert printed.startswith("project.json is 4.00× as fast as Run 1 (4.00× to 4.00×).")
    assert printed.count("x=1") == 2


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("C", "void kernel(float *out, const float *in) { out[0] = in[0] %s in[0]; }\n"),
        ("OpenCL", "kernel void f(global float *out, global float *in) { *out = *in %s *in; }\n"),
    ],
)
def test_versions_that_agree_only_on_the_stated_data_are_caught(tmp_path, language, source):
    keys = {"Arguments": [array("out"), array("in", 64, "ReadOnly", FillValue=2)], "Timing": None}
    if language == "OpenCL":
        keys |= {"KernelName": "f", "KernelFile": "kernel.cl", "ProblemSize": 1}
        keys |= {"LocalSize": {"X": 1}, "GlobalSize": {"X": 1}}
    old, new = (
        write_project(tmp_path / name, source % sign, Language=language, **keys)
        for name, sign in [("old", "+"), ("new", "*")]
    )
    found = compare(old, new, status=1)
    assert (found["verdict"], found["second"]["status"]) == ("failed", "correctness")
    assert found["second"]["message"].startswith("With varied data") and "ratio" not in found


@pytest.mark.parametrize(
    ("other", "told"),
    [
        ({"Arguments": [array("out", 2)]}, "“out” has 1 elements in the first version and 2"),
        ({"Arguments": [array("out", element="int32")]}, "“out” has another name, type or access"),
        ({"Timing": None}, "the same Timing"),
    ],
)
def test_versions_that_cannot_share_data_are_refused(tmp_path, other, told):
    source = "float kernel(void *out) { return x; }\n"
    old, new = write_project(tmp_path / "a", source), write_project(tmp_path / "b", source, **other)
    assert told in kdyno("compare", old, new, status=2).stderr


def test_an_order_that_compares_nothing_is_refused(tmp_path):
    project, cache = write_project(tmp_path), write_cache(tmp_path / "cache.json", "Other", {1: 1})
    for arguments, told in [
        ([project], "--against"),
        ([cache], "second file"),
        ([cache, cache, "--run", 7], "no run 7"),
        ([cache, project], "cache.json: This run holds results only"),
        ([cache, tmp_path / "absent.kdyno"], "absent.kdyno"),
        ([project, "--against", "x=9"], "“9” is not among the values of x"),
    ]:
        assert told in kdyno("compare", *arguments, status=2).stderr

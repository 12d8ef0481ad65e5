"""What other tuners read: Kernel Tuner's cache, T1 and T4. And the example for its users."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from programs import BUILD, EXAMPLES, PATIENCE_S, kdyno, tune
from projects import write_project

SOURCE = """#if x == 2
#error no
#endif
float kernel(float *out) {
  T scaled = scale;
  if (x == 4) __builtin_trap();
  out[0] = x == 1;
  return x * scaled + fast;
}
"""
# 1 is wrong and would be the fastest, 2 does not compile, 4 crashes, and 6 is ruled out.
PARAMETERS = {"x": [5, 1, 2, 3, 4, 6], "T": ["long double"], "scale": [2.0], "fast": [True]}
WINNER = {"x": 3, "T": "long double", "scale": 2.0, "fast": True, "time": 7.0}

REPLAY = """
import json, sys
import kernel_tuner
from kernel_tuner import util

path, parameters = sys.argv[1], json.loads(sys.argv[2])
call = dict(lang="C", quiet=True)
def replay(**options):
    return kernel_tuner.tune_kernel("kernel", "", (64, 2), [], parameters, restrictions=["x != 6"],
                                    cache=path, simulation_mode=True, **call, **options)

runs = {"cache": kernel_tuner.tune_cache(path, **call)}
try:
    runs["whole"] = replay()
    runs["timed"] = replay(strategy="random_sample",
                           strategy_options={"time_limit": 1e6, "fraction": 1})
except ValueError as error:
    print(error, file=sys.stderr)
util.read_cache(path, open_cache=True)  # as a run that adds to the cache does
util.store_cache("new", {"time": 1.0}, path, {})
util.close_cache(path)
print(json.dumps({name: [[(r["x"], str(r.get("__error__"))) for r in results], env["best_config"]]
                  for name, (results, env) in runs.items()}))
"""


def export_cache(results):
    path = results.with_suffix(".cache.json")
    kdyno("export", results, "--format", "kernel-tuner", "--output", path)
    return path


def tune_and_export(folder, *options):
    project = write_project(folder, SOURCE, PARAMETERS, ["x != 6"], ProblemSize=["2**6", 2])
    tune(project, "--strategy", "exhaustive", *options)
    return export_cache(project.with_suffix(".kdyno"))


def check_schema(document, public_data, name):
    jsonschema.validate(document, json.loads((public_data / "schemas" / name).read_text()))


def replay(cache):
    """./dev installs Kernel Tuner where only this finds it."""
    command = [sys.executable, "-c", REPLAY, cache, json.dumps(PARAMETERS)]
    variables = os.environ | {"PYTHONPATH": str(Path(sys.prefix, "kernel-tuner"))}
    done = subprocess.run(
        command, env=variables, capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1]), done.stderr


def test_the_cache_has_kernel_tuners_layout_and_imports_again(tmp_path):
    path = tune_and_export(tmp_path)
    assert path.read_text().endswith("}}\n}\n")
    cache = json.loads(path.read_text())
    assert (cache["problem_size"], cache["objective"]) == ([64, 2], "time")
    assert repr(cache["tune_params"]) == repr(PARAMETERS)
    assert {key: repr(entry["time"]) for key, entry in cache["cache"].items()} == {
        "5,long double,2.0,True": "11.0",
        "1,long double,2.0,True": "'RuntimeFailedConfig'",
        "2,long double,2.0,True": "'CompilationFailedConfig'",
        "3,long double,2.0,True": "7.0",
        "4,long double,2.0,True": "'RuntimeFailedConfig'",
    }
    kdyno("import", path, "--results", tmp_path / "again.kdyno")
    again = json.loads(export_cache(tmp_path / "again.kdyno").read_text())
    assert (again["cache"], again["replayed"]) == (cache["cache"], True)


def test_a_cache_holds_the_chosen_one_of_several_sizes(tmp_path):
    project = write_project(tmp_path, parameters={"x": [1]}, ProblemSizes=[8, 16])
    tune(project)
    done = kdyno("export", project.with_suffix(".kdyno"), "--format", "kernel-tuner", "--size", 8)
    assert json.loads(done.stdout)["problem_size"] == 8


def test_kernel_tuner_replays_a_whole_run(tmp_path):
    path = tune_and_export(tmp_path)
    runs, errors = replay(path)
    assert list(runs) == ["cache", "whole", "timed"], errors
    assert dict(runs["whole"][0]) == {
        5: "None",
        1: "RuntimeFailedConfig",
        2: "CompilationFailedConfig",
        3: "None",
        4: "RuntimeFailedConfig",
    }
    for _, best in runs.values():
        assert {key: best[key] for key in WINNER} == WINNER
    assert len(json.loads(path.read_text())["cache"]) == 6


def test_kernel_tuner_replays_part_of_a_space_with_tune_cache(tmp_path):
    runs, errors = replay(tune_and_export(tmp_path, "--budget", 3))
    assert list(runs) == ["cache"] and "not in cache" in errors
    assert runs["cache"][1]["x"] == 5


@pytest.mark.parametrize(
    ("configurations", "cause"),
    [([{"times": 1}], "“times”"), ([{"a": "1,2", "b": "3"}, {"a": "1", "b": "2,3"}], "“1,2,3”")],
)
def test_what_a_cache_cannot_hold_is_refused(tmp_path, configurations, cause):
    results = [{"configuration": c, "times": {"runtimes": [1]}} for c in configurations]
    (tmp_path / "t4.json").write_text(json.dumps({"results": results}))
    kdyno("import", "t4.json", "--results", "r", cwd=tmp_path)
    done = kdyno("export", "r", "--format", "kernel-tuner", "-o", "c.json", status=2, cwd=tmp_path)
    assert cause in done.stderr and not (tmp_path / "c.json").exists()


def test_an_imported_recording_exports_as_valid_t4(tmp_path, public_data):
    recording = public_data / "recordings" / "gemm-A100-energy-unfinished.json.gz"
    kdyno("import", recording, "--results", tmp_path / "r")
    exported = kdyno("export", tmp_path / "r", "--format", "t4").stdout
    check_schema(json.loads(exported), public_data, "t4.json")


@pytest.mark.parametrize("name", ["matmul", "convolution", "reduction"])
def test_the_gpu_examples_of_one_plain_kernel_are_valid_t1(public_data, name):
    projects = [*EXAMPLES.glob(f"{name}-cuda/*.json"), *EXAMPLES.glob(f"{name}-opencl/*.json")]
    assert projects
    for project in projects:
        check_schema(json.loads(project.read_text()), public_data, "t1.json")


def test_the_numpy_example_prints_a_winner(examples):
    folder = examples / "scripts" / "numpy"
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    printed = subprocess.check_output(
        [sys.executable, "tune.py"], cwd=folder, env=environment, text=True, timeout=PATIENCE_S
    )
    assert printed.strip() in [str({"block_size_x": size}) for size in (32, 128)]

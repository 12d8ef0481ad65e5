"""tune_kernel and run_kernel on host code, whose returned times are exact."""

import json
import math
import os
import platform
import signal
import subprocess
import sys
from pathlib import Path

import kdyno
import numpy as np
import pytest
from kdyno._tuning.agreement import may_differ_by_right
from kdyno.accuracy import AccuracyObserver, TunablePrecision
from kdyno.file_utils import get_t4_results
from kdyno.observers import BenchmarkObserver
from kdyno.observers.register import RegisterObserver
from kdyno.util import CompilationFailedConfig, RuntimeFailedConfig, get_best_config
from programs import PATIENCE_S, tune

# 1 is wrong and would be the fastest, 2 does not compile and 3 crashes.
SOURCE = """
float twice(float *out, const float *in, int n) {
#if x == 2
#error no
#endif
  if (x == 3) __builtin_trap();
  for (int i = 0; i < n; i++) out[i] = 2 * in[i] + (x == 1);
  return x;
}
"""
IN = np.arange(1, 25, dtype=np.float32)
ARGUMENTS = [np.zeros_like(IN), IN, np.int32(IN.size)]
ANSWER = [2 * IN, None, None]


def tune_twice(values, source=SOURCE, **options):
    return kdyno.tune_kernel("twice", source, IN.size, ARGUMENTS, {"x": values}, **options)


def get_times(results):
    return {r["x"]: r.get("time", r.get("__error__")) for r in results}


def test_results_and_printed_lines_are_kernel_tuners(capsys):
    metrics = {"rate": lambda p: math.sqrt(p["time"]), "twice": "2 * rate"}
    with pytest.warns(UserWarning, match="3 of 5 configurations failed.*x=1"):
        results, env = tune_twice(
            np.array([9, 1, 2, 3, 4, 7]),
            answer=ANSWER,
            restrictions=lambda p: p["x"] != 7,
            metrics=metrics,
            iterations=3,
            objective="twice",
            objective_higher_is_better=True,
        )
    failed = {1: RuntimeFailedConfig(), 2: CompilationFailedConfig(), 3: RuntimeFailedConfig()}
    assert get_times(results) == {9: 9.0, 4: 4.0} | failed
    best = env["best_config"]
    assert best is get_best_config(results, "twice", True)
    assert (best["x"], best["times"], best["twice"]) == (9, [9.0] * 3, 6.0)
    assert type(best["x"]) is np.int64
    assert get_best_config(results, "time")["x"] == 4
    printed = capsys.readouterr().out.splitlines()
    assert printed[0] == f"Using: {env['device_name']}"
    assert "x=4, time=4.000ms, rate=2.000, twice=4.000" in printed
    assert printed[-2:] == [
        "BEST PERFORMING CONFIGURATION FOR OBJECTIVE twice:",
        "x=9, rate=3.000, twice=6.000",
    ]
    assert os.listdir() == []

    kdyno.file_utils.store_output_file("out/t4", results, {"x": []})
    stored = json.loads(Path("out/t4.json").read_text())["results"]
    assert {r["configuration"]["x"]: r["invalidity"] for r in stored} == {
        **{9: "correct", 4: "correct"},
        **{1: "correctness", 2: "compile", 3: "runtime"},
    }


def test_a_wrong_answer_raises():
    with pytest.raises(RuntimeError, match=r"verification failed for: x=4\nout\[0\]: expected 3"):
        tune_twice([4], answer=[3 * IN, None, None], quiet=True)


def test_with_no_answer_the_majority_decides():
    with pytest.warns(UserWarning, match="1 of 3 configurations failed"):
        _, env = tune_twice([5, 1, 4], cache="c", quiet=True)
    assert (env["best_config"]["x"], env["checked"]) == (4, True)
    results, _ = tune_twice([5, 1, 4], cache="c", answer=[None] * 3, quiet=True)
    assert get_times(results) == {5: 5.0, 1: 1.0, 4: 4.0}


def test_with_no_answer_and_no_majority_only_what_agrees_can_win():
    """The second run has all from the cache."""
    for _ in range(2):
        with pytest.warns(UserWarning, match="outputs of 1 of 2 configurations differ"):
            results, env = tune_twice([5, 1], cache="c", quiet=True)
        assert get_times(results) == {5: 5.0, 1: 1.0}
        assert [r.get("checked") for r in results] == [None, False]
        assert (env["best_config"]["x"], env["checked"]) == (5, True)
        assert get_best_config(json.loads(json.dumps(results)), "time")["x"] == 5
    described = get_t4_results(results, {"x": [5, 1]})["results"]
    assert [each["correctness"] for each in described] == [1, 0]


@pytest.mark.parametrize(
    ("differing", "by_right"), [({"n": 5, "x": 1}, True), ({"n": 3, "x": 4}, False)]
)
def test_a_parameter_can_explain_a_minority(differing, by_right):
    agreeing = [{"n": 3, "x": x} for x in (1, 2, 3)]
    assert may_differ_by_right(agreeing, [differing]) == by_right


def test_a_generator_and_verify_run_in_the_script():
    seen = []

    def verify(answer, outputs):
        seen.append(outputs[0][0])
        assert outputs[1:] == [None, None]
        return outputs[0].sum() == answer[0]

    def generate(params):
        return SOURCE.replace("return x", f"return {10 * params['x']}")

    with pytest.warns(UserWarning, match="verify refused"):
        results, _ = tune_twice(
            [4, 1], generate, lang="C", answer=[2 * IN.sum(), None, None], verify=verify, quiet=True
        )
    assert get_times(results) == {4: 40.0, 1: RuntimeFailedConfig()}
    assert set(seen) == {2, 3}
    with pytest.raises(ZeroDivisionError):
        tune_twice([4], lambda _: 1 / 0, lang="C", quiet=True)


def test_a_cache_skips_measurements_until_the_kernel_changes():
    """The first cache is as Kernel Tuner leaves one when it is killed."""
    header = {"device_name": platform.processor(), "kernel_name": "twice"}
    header |= {"problem_size": 24, "tune_params_keys": ["x"], "tune_params": {"x": [3, 6]}}
    entries = '\n"3": {"x": 3, "time": "InvalidConfig"},\n"6": {"x": 6, "time": 6.5},\n"5": {"x'
    Path("c.json").write_text(json.dumps(header)[:-1] + ', "cache": {' + entries)
    results, env = tune_twice([5, 3, 6], cache="c", answer=ANSWER, quiet=True)
    assert get_times(results) == {5: 5.0, 3: "InvalidConfig", 6: 6.5}
    text = Path("c.json").read_text()
    assert list(json.loads(text)["cache"]) == ["3", "6", "5"] and text.endswith("}\n}")

    again, env = tune_twice([5, 6], cache="c.json", metrics={"m": "time + x"}, quiet=True)
    assert [(r["m"], r["compile_time"]) for r in again] == [(10.0, 0), (12.5, 0)]
    assert Path("c.json").read_text() == text

    with pytest.warns(UserWarning, match="old results are in c.stale-1.json"):
        results, _ = tune_twice([6], SOURCE.replace("return x", "return 8"), cache="c", quiet=True)
    assert get_times(results) == {6: 8.0}
    assert Path("c.stale-1.json").read_text() == text
    with pytest.raises(ValueError, match="different problem_size"):
        kdyno.tune_kernel("twice", SOURCE, 25, ARGUMENTS, {"x": [6]}, cache="c")


def test_kernel_tuners_cache_of_another_source_decides_nothing():
    entries = {str(x): {"x": x, "time": t} for x, t in {6: 6.0, 1: 1.0, 4: 40.0, 7: 7.5}.items()}
    header = {"device_name": platform.processor(), "kernel_name": "twice"}
    text = json.dumps(header | {"tune_params_keys": ["x"], "cache": entries})
    Path("c.json").write_text(text)
    with pytest.warns(UserWarning) as caught:
        results, env = tune_twice([6, 1, 4, 7], cache="c", answer=ANSWER, quiet=True)
    assert get_times(results) == {6: 6.0, 1: RuntimeFailedConfig(), 4: 4.0, 7: 7.5}
    assert env["best_config"]["x"] == 4
    assert "c.stale-1.json" in str(caught[0].message)
    assert Path("c.stale-1.json").read_text() == text


def test_a_failure_that_kernel_tuner_met_too_sets_nothing_aside():
    entries = {"2": {"x": 2, "time": "CompilationFailedConfig"}, "6": {"x": 6, "time": 6.0}}
    header = {"device_name": platform.processor(), "kernel_name": "twice"}
    Path("c.json").write_text(json.dumps(header | {"tune_params_keys": ["x"], "cache": entries}))
    with pytest.warns(UserWarning, match="1 of 2 configurations failed"):
        tune_twice([2, 6], cache="c", answer=ANSWER, quiet=True)
    assert os.listdir() == ["c.json"]


def test_a_cache_holds_only_for_its_check_and_its_counts():
    options = {"cache": "c", "quiet": True}
    tune_twice([4, 1], answer=[None] * 3, **options)
    with pytest.warns(UserWarning) as caught:
        _, env = tune_twice([4, 1], answer=ANSWER, **options)
    assert "check of the outputs has changed" in str(caught[0].message)
    assert env["best_config"]["x"] == 4

    (_, wrong), _ = tune_twice([4, 1], answer=ANSWER, **options)
    assert wrong["__error__"].status == "correctness" and "out[0]" in wrong["__error__"].reason

    fewer = [*ARGUMENTS[:2], np.int32(3)]
    with pytest.warns(UserWarning, match="its arguments have changed"):
        kdyno.tune_kernel("twice", SOURCE, IN.size, fewer, {"x": [4]}, **options)


def test_a_cached_timeout_is_tried_again_under_another_limit():
    source = "#include <unistd.h>\nfloat twice(float *, const float *, int) "
    source += "{ while (x == 1 && access(FLAG, F_OK)) usleep(1000); return x; }"
    flag = Path("flag").resolve()
    source = source.replace("FLAG", f'"{flag}"')
    with pytest.warns(UserWarning, match="time limit"):
        tune_twice([4, 1], source, cache="c", timeout=1, answer=[None] * 3, quiet=True)
    flag.touch()
    results, _ = tune_twice([4, 1], source, cache="c", answer=[None] * 3, quiet=True)
    assert get_times(results) == {4: 4.0, 1: 1.0}


def test_a_generated_function_that_returns_no_time_is_timed_from_outside():
    source = "float one(); float twice(float *, const float *, int) { { one(); } return 0; }"
    source += "float one() { return 1; }"
    [result], _ = tune_twice([4], lambda _: source, lang="C", answer=[None] * 3, quiet=True)
    assert result["time"] > 0


def test_errors_name_the_scripts_arguments():
    with pytest.raises(ValueError, match=r"^restrictions\[1\]: .*“y” is not defined"):
        tune_twice([4], restrictions=["x > 0", "y > 0"])
    with pytest.raises(RuntimeError, match="verify returned None"):
        tune_twice([4], answer=ANSWER, verify=lambda *_: None, quiet=True)


def test_strategies_and_budgets_in_simulation():
    space = {"a": list(range(1, 11)), "b": [0.5, 2.0], "c": ["u", "v"], "d": [True, False]}
    entries = {
        f"{a},{b},{c},{d}": {"a": a, "b": b, "c": c, "d": d, "time": a * b + d + (c == "u")}
        for a in space["a"]
        for b in space["b"]
        for c in space["c"]
        for d in space["d"]
    }
    header = {"kernel_name": "k", "problem_size": 1, "tune_params_keys": list(space)}
    Path("c.json").write_text(json.dumps(header | {"tune_params": space, "cache": entries}))

    def simulate(space=space, **options):
        return kdyno.tune_kernel(
            "k", "", 1, [], space, cache="c", simulation_mode=True, quiet=True, **options
        )

    results, env = simulate(restrictions=["a > 2"])
    assert (len(results), env["best_config"]["time"], env["simulation"]) == (64, 1.5, True)
    assert len(simulate(strategy="random_sample")[0]) == 8
    for name in ("genetic_algorithm", "pso", "diff_evo"):
        options = {"popsize": 4, "maxiter": 5, "time_limit": 60}
        assert len(simulate(strategy=name, strategy_options=options)[0]) == 20
    limited = {"strategy": kdyno.strategies.bayes_opt, "strategy_options": {"max_fevals": 9}}
    assert simulate(seed=3, **limited)[0] == simulate(seed=3, **limited)[0]
    _, env = simulate(metrics={"size": "a"}, objectives={"time": False, "size": True})
    assert sorted(r["a"] for r in env["best_config"]) == space["a"]
    assert len(kdyno.tune_cache("c.json", ["d"], quiet=True)[0]) == 40
    with pytest.raises(ValueError, match="'a': 11.* is not in the cache"):
        simulate(space | {"a": [1, 11]})


class Capsule:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_run_kernel_takes_every_kind_of_argument(capsys):
    Path("scale.h").write_text("#define SCALE 10\n")
    Path("k.c").write_text("""
    #include <stdint.h>
    #include <stdio.h>
    #include "scale.h"
    struct Pair { int16_t a; double b; };
    void k(int *by_column, const int *strided, const double *other, Pair *pairs, float *none,
           uint64_t big, int8_t small, float real, bool flag, size_t count) {
      for (int i = 0; i < 6; i++) by_column[i] = SCALE * i + strided[i];
      pairs[1].b = other[1] + pairs[0].a + real;
      int x = WIDTH, list[] = LIST;
      printf("%lu %d %d %zu %d %d %s\\n", big, small, flag, count, x, list[1], TEXT);
    }""")
    pairs = np.array([(3, 0), (0, 0)], np.dtype([("a", "i2"), ("b", "f8")], align=True))
    strided = np.arange(12, dtype=">i4")[::2]
    arrays = [np.zeros((2, 3), np.int32, "F"), strided, Capsule(np.array([1.0, 2.0])), pairs]
    scalars = [np.uint64(2**64 - 1), np.int8(-3), np.float32(0.5), np.True_, np.int32(7)]
    after = kdyno.run_kernel(
        "k",
        "k.c",
        1,
        (*arrays, np.zeros(0, np.float32), *scalars),
        {"x": 4},
        defines={"WIDTH": "x * 2", "LIST": lambda p: f"{{0, {p['x']}}}"},
        compiler_options=['-DTEXT="a {x}"', "-O1 -Wall"],
        quiet=True,
    )
    assert after[0].tolist() == [[0, 24, 48], [12, 36, 60]]
    assert (after[1].tolist(), after[3]["b"][1], after[5:]) == (strided.tolist(), 5.5, scalars)
    assert capsys.readouterr().out == f"{2**64 - 1} -3 1 7 8 4 a {{x}}\n"
    assert not arrays[0].any()


def test_precision_is_tuned_and_its_error_observed():
    source = "float third(T *out, const T *in, T by) { out[0] = in[0] / by; return sizeof(T); }"
    arguments = [TunablePrecision("T", v) for v in (np.zeros(1), np.ones(1), np.float64(3))]
    results, env = kdyno.tune_kernel(
        "third",
        source,
        1,
        arguments,
        {"T": ["float", "double"], "unused": [0, 1]},
        answer=[np.array([1 / 3]), None, None],
        observers=[AccuracyObserver("mean absolute error")],
        objective="error",
        objective_higher_is_better=False,
        quiet=True,
    )
    rounding = abs(float(np.float32(1 / 3)) - 1 / 3)
    assert sorted(r["error"] for r in results) == [0, 0, rounding, rounding]
    assert env["best_config"]["T"] == "double"


def test_a_saved_project_is_readable_and_tunes_again():
    path = kdyno.save_project(
        "saved",
        "twice",
        lambda p: SOURCE.replace("return x", f"return {p['x'] + 1}"),
        lambda p: 24,
        ARGUMENTS,
        {"x": [4, 5, 6]},
        lang="C",
        answer=ANSWER,
        restrictions=[lambda p: p["x"] % 2 == 0 and p["x"] < 9],
        metrics={"work": lambda p: 2 * p["x"], "power": lambda p: p["work"] / p["time"]},
        objective="power",
        objective_higher_is_better=True,
    )
    project = json.loads(path.read_text())
    assert project["ConfigurationSpace"]["Conditions"] == [{"Expression": "x % 2 == 0 and x < 9"}]
    assert project["Metrics"][1] == {"Name": "power (metric)", "Expression": "2 * x / time"}
    best = tune(path)["best"]
    assert (best["configuration"], best["time_ms"]) == ({"x": 6}, 7)
    with pytest.raises(FileExistsError):
        kdyno.save_project("saved", "twice", SOURCE, 24, ARGUMENTS, {"x": [4]})
    with pytest.raises(NotImplementedError, match="verify"):
        kdyno.save_project("other", "twice", SOURCE, 24, ARGUMENTS, {"x": [4]}, verify=np.allclose)
    assert os.listdir() == ["saved"]


def test_ctrl_c_keeps_the_results():
    script = """
import json, kdyno, numpy
source = "#include <unistd.h>\\nfloat k(int *out) { out[0] = 1; if (x > 1) pause(); return 5; }"
results, env = kdyno.tune_kernel("k", source, 1, [numpy.zeros(1, "i4")], {"x": [1, 2]},
                                 cache="c", timeout=1000)
print(len(results), env["best_config"]["time"], env["interrupted"])
"""
    command = [sys.executable, "-u", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as child:
        next(line for line in child.stdout if line.startswith("x=1"))
        os.killpg(child.pid, signal.SIGINT)
        assert child.communicate(timeout=PATIENCE_S)[0].splitlines()[-1] == "1 5.0 True"
    assert list(json.loads(Path("c.json").read_text())["cache"]) == ["1"]


def test_sigterm_ends_the_script_and_leaves_nothing_behind():
    script = """
import kdyno, numpy
source = "#include <unistd.h>\\nfloat k(int *out) { out[0] = 1; if (x > 1) pause(); return 5; }"
kdyno.tune_kernel("k", source, 1, [numpy.zeros(1, "i4")], {"x": [1, 2]}, timeout=1000)
"""
    command = [sys.executable, "-u", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        next(line for line in child.stdout if line.startswith("x=1"))
        child.terminate()
        assert child.wait(PATIENCE_S) == -signal.SIGTERM
    assert os.listdir(os.environ["TMPDIR"]) == []


class Stopwatch(BenchmarkObserver):
    def before_start(self):
        pass

    def get_results(self):
        return {}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"lang": "HIP"}, "HIP"),
        ({"strategy": "best"}, "no strategy best"),
        ({"strategy": object()}, "written in Python"),
        ({"strategy": "pso", "strategy_options": {"c1": 2}}, "c1"),
        ({"observers": [Stopwatch()]}, "Stopwatch.before_start"),
        ({"observers": [RegisterObserver()]}, "RegisterObserver"),
        ({"cmem_args": {"c": IN}}, "cmem_args"),
        ({"answer": [IN]}, "answer has 1 items"),
        ({"answer": [IN[1:], None, None]}, "23 elements"),
        ({"objective": "score"}, "objective_higher_is_better"),
        ({"restrictions": ["y > 1"]}, "“y”"),
        ({"simulation_mode": True}, "needs a cache"),
        ({"device": 1}, "device=1"),
        ({"iterations": 0}, "iterations must be at least 1"),
    ],
)
def test_what_cannot_be_honoured_is_named(options, named):
    with pytest.raises((ValueError, TypeError, NotImplementedError), match=named):
        tune_twice([4], **options)

"""Types that follow a parameter, and the error figures."""

import json

import numpy as np
import pytest
from elementwise import vector
from programs import ONE_COMPILER, kdyno, t4_results, tune
from projects import reference, scalar, write_project

FIGURES = ("max_error", "mean_error", "relative_error")
TYPES = ["_Float16", "float", "double"]
EXHAUSTIVE = ("--strategy", "exhaustive", *ONE_COMPILER, "--keep-going")
SIGNED = {"FillRange": [-1, 1]}


def write_typed(folder, source, arguments, mistakes=0, types=TYPES, top=None, **keys):
    """MISTAKE 0 is the right kernel. The others are planted only in the first type. The function
    returns a time, which keeps the finals short."""
    timed = source.replace("void", "float", 1).removesuffix("}") + "return sizeof(T) + MISTAKE; }"
    return write_project(
        folder,
        "#include <math.h>\n" + timed,
        {"T": types, "MISTAKE": list(range(mistakes + 1))},
        [f"MISTAKE == 0 or T == '{types[0]}'"],
        top,
        **{"KernelName": "k", "Iterations": 1, "Arguments": arguments, **keys},
    )


def results_of(project, *options):
    """By the tuple of each configuration's values."""
    tune(project, *EXHAUSTIVE, *options)
    return {tuple(result["configuration"].values()): result for result in t4_results(project)}


def failures(results):
    return {key: row["message"] for key, row in results.items() if row["invalidity"] != "correct"}


def errors(result):
    found = {item["name"]: item["value"] for item in result["measurements"]}
    return [found.get(name) for name in FIGURES]


def numpy_errors(got, right):
    difference = np.abs(got.astype(float) - right)
    return difference.max(), difference.mean(), np.linalg.norm(difference) / np.linalg.norm(right)


SCALE = "void k(T *y, const T *x, T a, int n) { for (int i = 0; i < n; i++) y[i] = a * x[i]; }"


def scale_arguments(a=0.3, **fill):
    return [
        vector("y", "WriteOnly", 256, "T"),
        vector("x", "ReadWrite", 256, "T", **(fill or SIGNED)),
        scalar("a", a, "T"),
        scalar("n", 256),
    ]


@pytest.mark.parametrize("source", ["baseline", "file", "kernel"])
def test_errors_are_those_that_numpy_finds(tmp_path, source):
    x = np.random.default_rng(0).normal(size=256)
    x[::7] = 0
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", 0.3 * x)
    (tmp_path / "exact.c").write_text(SCALE.replace("T ", "double "))
    keys = {
        "baseline": {},
        "file": {"ReferenceArguments": [{"TargetName": "y", "DataSource": "y.npy"}]},
        "kernel": {"ReferenceKernel": {"KernelName": "k", "KernelFile": "exact.c"}},
    }[source]
    types = TYPES if source == "baseline" else TYPES[:2]
    project = write_typed(tmp_path, SCALE, scale_arguments(DataSource="x.npy"), 0, types, **keys)
    summary = tune(project, *EXHAUSTIVE, "--objective", "relative_error,time")
    assert {point["configuration"]["T"] for point in summary["pareto"]} == set(types)
    results = {result["configuration"]["T"]: result for result in t4_results(project)}
    for name, kind in zip(types, (np.float16, np.float32, np.float64), strict=False):
        expected = numpy_errors(kind(0.3) * x.astype(kind), 0.3 * x)
        assert errors(results[name]) == pytest.approx(expected, rel=1e-6, abs=0)


def test_one_run_saves_arrays_in_the_type_of_its_configuration(tmp_path):
    x = np.linspace(1, 2, 256, dtype=np.float32)
    x.tofile(tmp_path / "x.bin")
    arguments = scale_arguments(2, FillType="BinaryRaw", DataSource="x.bin")
    project = write_typed(tmp_path, SCALE, arguments, Language="C++", KernelFile="k.cpp")
    run = kdyno("run", project, "--set", "T=_Float16", "--save", tmp_path / "out", "--json")
    y = np.load(tmp_path / "out" / "y.npy")
    assert y.dtype == np.float16 and (y == 2 * x.astype(np.float16)).all()
    assert json.loads(run.stdout)["max_error"] == np.abs(y - 2.0 * x).max()


# The sum is kept in T. The mistakes are a lost last term, a lost first one, a wrong index and a
# skipped last row. The fifth is a crash, after which a new worker reads the tolerances from disk.
SUMS = """void k(T *y, const T *a, const T *x, int rows, int depth) {
  if (MISTAKE == 5) __builtin_trap();
  for (int row = 0; row < rows - (MISTAKE == 4); row++, a += depth) {
    T sum = 0;
    for (int i = MISTAKE == 2; i < depth - (MISTAKE == 1); i++)
      sum += a[i] * x[MISTAKE == 3 ? i ^ 1 : i];
    y[row] = sum;
  }
}"""


@pytest.mark.parametrize(
    "rows, depth, fill",
    [(16, 1024, {"FillRange": [0, 1]}), (16, 1024, SIGNED), (1, 512, {"FillValue": 0.1})],
    ids=["positive", "signed", "constant"],
)
def test_sums_in_half_pass_but_no_mistake_in_them(tmp_path, rows, depth, fill):
    arguments = [
        vector("y", "WriteOnly", rows, "T"),
        vector("a", "ReadOnly", rows * depth, "T", **fill),
        vector("x", "ReadOnly", depth, "T", **fill),
        scalar("rows", rows),
        scalar("depth", depth),
    ]
    found = failures(results_of(write_typed(tmp_path, SUMS, arguments, 5)))
    assert found.keys() == {("_Float16", mistake) for mistake in range(1, 6)}


def write_maps(folder, expressions, n, fill, **keys):
    """An output for each expression of x. MISTAKE k puts a wrong factor on the kth."""
    names = [f"y{k}" for k in range(1, len(expressions) + 1)]
    body = "".join(
        f"{name}[i] = ({expression}) * (MISTAKE == {name[1:]} ? 1.08 : 1);\n"
        for name, expression in zip(names, expressions, strict=True)
    )
    source = (
        f"void k(T *{', T *'.join(names)}, const T *in) {{\n"
        f"  for (int i = 0; i < {n}; i++) {{ T x = in[i]; {body} }}\n}}"
    )
    outputs = [vector(name, "WriteOnly", n, "T") for name in names]
    return write_typed(folder, source, [*outputs, vector("in", "ReadOnly", n, "T", **fill)], **keys)


def test_cancelling_a_threshold_and_vanishing_values_pass_but_no_wrong_factor(tmp_path):
    expressions = ["1 - (T)cos(x)", "x > 0.3 ? x + 5 : x", "exp(-40 * x * x)"]
    project = write_maps(tmp_path, expressions, 4096, SIGNED, mistakes=3)
    assert failures(results_of(project)).keys() == {("_Float16", k) for k in (1, 2, 3)}


@pytest.mark.parametrize(
    "expression, most, words",
    [
        ("x * x", 1000, "That overflows half, which ends at 65504."),
        ("(T)(x * x) / 1000", 1000, "A value on the way may overflow half"),
        ("x / 1000", 1e6, "and overflows half"),
        ("x * 1e9", 1e-9, "and underflows half"),
        ("(T)(x + 1000) - 1000", 1, "elements are wrong"),
    ],
    ids=["output", "inside", "input", "underflow", "no-digits"],
)
def test_what_half_cannot_hold_is_a_wrong_result(tmp_path, expression, most, words):
    project = write_maps(tmp_path, [expression], 256, {"FillRange": [0, most]})
    run = json.loads(kdyno("run", project, "--set", "T=_Float16", "--json", status=1).stdout)
    assert run["status"] == "correctness" and words in run["message"]


def test_a_stated_tolerance_holds_for_every_type(tmp_path):
    check = {"AbsoluteTolerance": 1e-5, "RelativeTolerance": 0}
    project = write_typed(tmp_path, SCALE, scale_arguments(), Check=check)
    assert failures(results_of(project)).keys() == {("_Float16", 0)}


def test_a_narrow_default_does_not_loosen_the_check_against_a_reference(tmp_path):
    project = write_project(
        tmp_path,
        "void k(T *y) { for (int i = 0; i < 64; i++) y[i] = (i + 0.1) * (OFF ? 1.001 : 1); }",
        {"T": {"Values": "['_Float16', 'double']", "Default": "_Float16"}, "OFF": [0, 1]},
        KernelName="k",
        Timing=None,
        Arguments=[vector("y", "WriteOnly", 64, "T")],
        ReferenceArguments=[reference("y", "i + 0.1")],
    )
    assert failures(results_of(project)).keys() == {("double", 1)}


def test_wider_types_pass_against_a_narrow_default_and_the_summary_names_it(tmp_path):
    types = {"Values": str(TYPES), "Default": "_Float16"}
    source = SCALE.replace("void", "float").removesuffix("}") + "return 1; }"
    project = write_project(
        tmp_path, source, {"T": types}, KernelName="k", Arguments=scale_arguments()
    )
    summary = tune(project, *EXHAUSTIVE)
    assert (summary["measured"], summary["failed"]) == (3, 0)
    assert "errors are against the baseline, in half" in summary["check_method"]


SERIES = """float kernel(float *out) {
  out[0] = 1 + (TERMS == 1 ? 0.25 : TERMS == 2 ? 0.0625 : 0);
  return TERMS + SLOW;
}"""


def write_series(folder, objective=None):
    return write_project(
        folder,
        SERIES,
        {"TERMS": [4, 3, 2, 1], "SLOW": [5, 0]},
        top={"Objective": objective},
        Check={"AbsoluteTolerance": 0.5},
    )


def test_a_bound_on_the_error_picks_the_fastest_within_it(tmp_path):
    best = tune(write_series(tmp_path, {"Bound": "max_error < 0.1"}), *EXHAUSTIVE)["best"]
    assert (best["configuration"], best["max_error"]) == ({"TERMS": 2, "SLOW": 0}, 0.0625)


def test_errors_are_measured_once_wanted_and_equal_ones_are_told_apart_by_time(tmp_path):
    project = write_series(tmp_path)
    assert "max_error" not in tune(project, *EXHAUSTIVE)["best"]
    for reused in (0, 8):
        summary = tune(project, *EXHAUSTIVE, "--objective", "mean_error")
        best = summary["best"]
        assert summary["reused"] == reused
        assert best["configuration"] == {"TERMS": 3, "SLOW": 0}
        assert (best["mean_error"], best["ties"], best["speedup"]) == (0, [], 3)


def test_steps_share_and_swap_arrays_of_a_tuned_type(tmp_path):
    source = """void blur(T *to, const T *from, int n) {
      for (int i = 0; i < n; i++)
        to[i] = (from[i] + from[(i + 1 + MISTAKE) % n] + from[(i + n - 1) % n]) / 3;
    }"""
    arguments = [
        vector("to", "WriteOnly", 256, "T"),
        vector("from", "ReadOnly", 256, "T", **SIGNED),
    ]
    step = {
        "KernelName": "blur",
        "Arguments": ["to", "from", scalar("n", 256)],
        "Repeat": 20,
        "Swap": ["to", "from"],
    }
    results = results_of(write_typed(tmp_path, source, arguments, 1, KernelName=None, Steps=[step]))
    assert failures(results).keys() == {("_Float16", 1)}
    assert 1e-4 < errors(results["_Float16", 0])[2] < 1e-2


GPU_SOURCES = {
    "OpenCL": "__kernel void k(__global T *y, __global const T *x, T a, __local T *tile) {\n"
    "  tile[get_local_id(0)] = a * x[get_global_id(0)];\n"
    "  y[get_global_id(0)] = tile[get_local_id(0)];\n}",
    "CUDA": "#include <cuda_fp16.h>\n__constant__ T tile[1];\n"
    'extern "C" __global__ void k(T *y, const T *x, T a) {\n'
    "  y[threadIdx.x] = a * x[threadIdx.x] + tile[0];\n}",
}


@pytest.mark.parametrize("language", GPU_SOURCES, indirect=True)
def test_a_gpu_takes_scalars_local_memory_and_symbols_of_a_tuned_type(tmp_path, language):
    is_cuda = language == "CUDA"
    narrow = "__half" if is_cuda else "float"
    tile = {"MemoryType": "Symbol", "Size": 1, "FillValue": 0.1} if is_cuda else {"Size": 256}
    project = write_project(
        tmp_path,
        GPU_SOURCES[language],
        {"T": [narrow, "double"]},
        Language=language,
        KernelName="k",
        KernelFile="k.cu" if is_cuda else "k.cl",
        Timing=None,
        Iterations=1,
        ProblemSize=256,
        LocalSize={"X": 256},
        Arguments=[
            *scale_arguments()[:3],
            {"Name": "tile", "Type": "T", "MemoryType": "Local", **tile},
        ],
    )
    results = results_of(project)
    assert not failures(results) and errors(results["double",]) == [0, 0, 0]
    assert 0.1 < errors(results[narrow,])[2] / (2**-11 if is_cuda else 2**-24) < 2
    if not is_cuda:
        exported = kdyno("export", project.with_suffix(".kdyno"), "--format", "json").stdout
        winner = json.loads(exported)["configuration"]["T"]
        assert f'"bytes": {256 * (8 if winner == "double" else 4)}' in " ".join(exported.split())

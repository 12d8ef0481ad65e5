"""Arguments of every type, NumPy files and reference kernels, through the real runner."""

import json

import numpy as np
import pytest
from programs import ONE_COMPILER, kdyno, t4_results, tune
from projects import array, reference, scalar, write_project

COUNT = 8
OPENCL = {
    "Language": "OpenCL",
    "KernelFile": "kernel.cl",
    "KernelName": "k",
    "Timing": None,
    "GlobalSize": {"X": str(COUNT)},
    "LocalSize": {"X": "1"},
}


def from_file(name, **keys):
    return {"Name": name, "AccessType": "ReadOnly", "DataSource": f"{name}.npy", **keys}


def run(project, *arguments, status=0):
    """Gives the report, and the arrays that were saved."""
    folder = project.parent / "saved"
    done = kdyno("run", project, "--json", "--save", folder, *arguments, status=status)
    return json.loads(done.stdout), {file.stem: np.load(file) for file in folder.iterdir()}


def statuses(project):
    tune(project, *ONE_COMPILER)
    return {result["configuration"]["x"]: result["invalidity"] for result in t4_results(project)}


def test_numpy_files_of_every_type_come_back_unchanged(tmp_path):
    types = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
    numbers = np.random.default_rng(1).uniform(0, 100, (2, 3, 4))
    arrays = {
        f"a{i}": (numbers * (1 - 2j if "c" in name else 1)).astype(name)
        for i, name in enumerate([*types, ">f8", ">c8"])
    }
    for i, (name, values) in enumerate(arrays.items()):
        with (tmp_path / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array(file, values, version=(1 + i % 3, 0))
    source = f"float kernel({', '.join(f'void *{name}' for name in arrays)}) {{ return 1; }}"
    _, saved = run(write_project(tmp_path, source, Arguments=list(map(from_file, arrays))))
    for name, values in arrays.items():
        assert saved[name].dtype == values.dtype.newbyteorder("=")
        assert np.array_equal(saved[name], values.ravel())


def test_doubles_become_the_halves_that_numpy_gives(tmp_path):
    numbers = np.random.default_rng(2).normal(size=600_000) * np.logspace(-9, 5, 600_000)
    np.save(tmp_path / "a.npy", numbers)
    source = "float kernel(void *a) { return 1; }"
    _, saved = run(write_project(tmp_path, source, Arguments=[from_file("a", Type="half")]))
    with np.errstate(over="ignore"):
        assert saved["a"].tobytes() == numbers.astype("f2").tobytes()


def test_a_structured_file_fills_an_array_of_structs(tmp_path):
    layout = np.dtype([("tag", "i1"), ("mass", "f8"), ("at", "f4", 2)], align=True)
    np.save(tmp_path / "a.npy", np.array([(1, 2, (3, 4)), (5, 6, (7, 8))], layout))
    source = """typedef struct { char tag; double mass; float at[2]; } Body;
        float kernel(Body *a, float *out) { *out = a[1].tag * a[1].mass + a[1].at[1]; return 1; }"""
    arguments = [from_file("a", TypeSize=layout.itemsize), array("out")]
    _, saved = run(write_project(tmp_path, source, Arguments=arguments))
    assert saved["out"] == [38]


def test_opencl_takes_vectors_halves_and_null(tmp_path):
    source = """kernel void k(global float4 *out, global const half *a, float4 v, global int *no) {
        int i = get_global_id(0);
        out[i] = no ? 0 : v * vload_half(i, a); }"""
    halves = np.linspace(-1, 1, COUNT, dtype="f2")
    np.save(tmp_path / "a.npy", halves)
    arguments = [
        array("out", COUNT, element="float4"),
        from_file("a"),
        scalar("v", "[1, 2, 4, 8]", "float4"),
        {"Name": "none", "MemoryType": "Null"},
    ]
    _, saved = run(write_project(tmp_path, source, Arguments=arguments, **OPENCL))
    assert np.array_equal(saved["out"], np.outer(halves, [1, 2, 4, 8]))


def test_the_fourth_lane_of_an_opencl_float3_is_not_compared(tmp_path):
    source = """kernel void k(global float3 *out) {
        int i = get_global_id(0);
        ((global float4 *)out)[i] = (float4)(i, 1, x == 1 ? 0 : 2, 99); }"""
    project = write_project(
        tmp_path,
        source,
        Arguments=[array("out", COUNT, element="float3")],
        ReferenceArguments=[reference("out", "[i, 1, 2]")],
        **OPENCL,
    )
    assert statuses(project) == {1: "correctness", 2: "correct", 3: "correct"}


def test_a_wrong_result_is_named_and_still_saved(tmp_path):
    np.save(tmp_path / "right.npy", np.array([1j, 2 + 3j]))
    project = write_project(
        tmp_path,
        "float kernel(float _Complex *out) { out[0] = 1.0fi; out[1] = 2; return 1; }",
        Arguments=[array("out", 2, element="complex64")],
        ReferenceArguments=[reference("out", "right.npy", FillType="NumPy")],
    )
    report, saved = run(project, status=1)
    assert "out[1]: expected 2.0+3.0j, got 2+0j" in json.dumps(report)
    assert list(saved["out"]) == [1j, 2]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((2, 3)).T, "Fortran order"),
        (np.array([{}]), "astype"),
        (np.array([1, 300]), "300 does not fit"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, values, cause):
    np.save(tmp_path / "a.npy", values)
    source = "float kernel(void *a) { return 1; }"
    project = write_project(tmp_path, source, Arguments=[from_file("a", Type="uint8")])
    message = kdyno("run", project, status=2).stderr
    assert "a.npy" in message and cause in message


def with_reference(folder, source, right, size=COUNT, **keys):
    """A project whose kernel and reference, `right` in C, take (out, a, n)."""
    (folder / "right.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        f"void right(float *out, float *a, int n) {{ {right}; }}"
    )
    arguments = [
        array("out", size),
        array("a", size, "ReadOnly", FillType="Random", FillValue=1),
        scalar("n", size),
    ]
    second = {"Language": "C", "KernelName": "right", "KernelFile": "right.c"}
    return write_project(
        folder, source, **{"Arguments": arguments, "ReferenceKernel": second} | keys
    )


DOUBLING = "for (int i = 0; i < n; i++) out[i] = 2 * a[i]"
# The baseline, x = 3, is the wrong one.
TUNED_C = """float kernel(float *out, float *a, int n) {
    if (x == 4) __builtin_trap();
    for (int i = 0; i < n; i++) out[i] = (x == 3 ? 3 : 2) * a[i];
    return x; }"""
TUNED_OPENCL = """#include "factor.h"
    kernel void k(global float *out, global float *a, int n) {
        out[get_global_id(0)] = FACTOR * a[get_global_id(0)]; }"""
VERDICTS = {1: "correct", 2: "correct", 3: "correctness"}


def test_a_reference_runs_once_though_workers_are_replaced(tmp_path):
    runs = tmp_path / "runs"
    right = f'FILE *f = fopen("{runs}", "a"); fputc(46, f); fclose(f); {DOUBLING}'
    project = with_reference(tmp_path, TUNED_C, right, parameters={"x": [3, 4, 1, 2]})
    assert statuses(project) == VERDICTS | {4: "runtime"}
    assert runs.read_text() == "."


def test_a_reference_follows_each_configurations_sizes(tmp_path):
    assert statuses(with_reference(tmp_path, TUNED_C, DOUBLING, size="100 // x")) == VERDICTS


@pytest.mark.parametrize(
    "keys", [{}, {"ReferenceKernel": {"KernelName": "k", "KernelFile": "right/kernel.cl"}}]
)
def test_an_opencl_kernel_has_a_reference_in_c_or_opencl(tmp_path, keys):
    # Each kernel must get the header that lies beside it.
    for folder, factor in [("tuned", "(x == 3 ? 3 : 2)"), ("right", "2")]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "factor.h").write_text(f"#define FACTOR {factor}\n")
    (tmp_path / "right" / "kernel.cl").write_text(TUNED_OPENCL)
    keys = OPENCL | keys | {"KernelFile": "tuned/kernel.cl"}
    assert statuses(with_reference(tmp_path, TUNED_OPENCL, DOUBLING, **keys)) == VERDICTS


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("no such code", "right.c:4"),
        ("abort()", "SIGABRT"),
        ("pause()", "longer than the limit of 1 s"),
        ("out[n] = 1", "past the end"),
        ("a[0] = -1", "read-only input"),
    ],
)
def test_a_failing_reference_is_one_error_and_nobodys_result(tmp_path, right, cause):
    limit = {"Timeout": 0.05} if right == "pause()" else {}
    done = kdyno("tune", with_reference(tmp_path, TUNED_C, right, **limit), status=2)
    assert done.stderr.count("The reference kernel in right.c failed: ") == 1
    assert cause in done.stderr
    assert statuses(with_reference(tmp_path, TUNED_C, DOUBLING)) == VERDICTS

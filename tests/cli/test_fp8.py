"""FP8 arrays, with CUDA's own conversions as the kernel's, compiled as host code."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from programs import ONE_COMPILER, kdyno, t4_results, tune
from projects import CUDA_KERNEL, array, reference, write_project

NVCC = shutil.which("nvcc")
pytestmark = pytest.mark.skipif(not NVCC, reason="the CUDA toolkit is not installed")
KINDS = ["e4m3", "e5m2"]


def write(folder, kind, source, arguments, modes=(0,), **keys):
    head = f"#include <cuda_fp8.h>\n#include <math.h>\ntypedef __nv_fp8_{kind} fp8;\n"
    return write_project(
        folder,
        head + source,
        {"MODE": list(modes)},
        Language="C++",
        KernelFile="kernel.cpp",
        CompilerOptions=["-O1", "-isystem", str(Path(NVCC).resolve().parent.parent / "include")],
        Timing=None,
        Iterations=1,
        Arguments=arguments,
        **keys,
    )


def given(name, size, element, **keys):
    return array(name, size, "ReadOnly", element, **{"FillValue": None, "FillType": None, **keys})


@pytest.mark.parametrize("kind", KINDS)
def test_files_convert_as_cuda_does(tmp_path, kind):
    # Every value of both types, every tie between two, what lies just beside them, and overflow.
    steps = np.outer(2.0 ** np.arange(-19, 18), np.arange(16, 32) / 16).ravel()
    numbers = np.concatenate([steps, -steps * (1 + 1e-12), steps * (1 - 1e-12), [0, np.nan]])
    np.save(tmp_path / "numbers.npy", numbers)
    np.save(tmp_path / "bits.npy", np.arange(256, dtype="u1").view("V1"))
    source = f"""void kernel(int *differ, const double *in, const fp8 *ours, const fp8 *bits) {{
      *differ = 0;
      for (int i = 0; i < {len(numbers)}; i++) *differ += ours[i].__x != fp8(in[i]).__x;
      for (int i = 0; i < 256; i++) *differ += bits[i].__x != i;
    }}"""
    arguments = [
        array("differ", element="int32", FillValue=1),
        given("in", None, "double", DataSource="numbers.npy"),
        given("ours", None, f"float8_{kind}", DataSource="numbers.npy"),
        given("bits", None, f"float8_{kind}", DataSource="bits.npy"),
    ]
    expected = [reference("differ", "0")]
    kdyno("run", write(tmp_path, kind, source, arguments, ReferenceArguments=expected))


@pytest.mark.parametrize(("kind", "output"), [("e4m3", "fp8"), ("e5m2", "fp8"), ("e4m3", "float")])
def test_rounding_passes_and_mistakes_do_not(tmp_path, kind, output):
    too_large = 1.001 if output == "float" else 1.3 if kind == "e4m3" else 1.6
    # 1 sums backwards with a little error, 2 drops a term, 3 is too large and 4 skips an output.
    source = f"""void kernel({output} *out, const fp8 *a, const fp8 *b) {{
      for (int i = 0; i < 1024 - (MODE == 4); i++) {{
        float sum = 0;
        for (int k = MODE == 2; k < 32; k++) {{
          int at = MODE == 1 ? 31 - k : k;
          sum += float(a[i / 32 * 32 + at]) * float(b[at * 32 + i % 32]) / 3;
        }}
        float factor = MODE == 3 ? {too_large} : 1;
        out[i] = {output}(sum * factor * (MODE == 1 ? 1.00001f : 1));
      }}
    }}"""
    element = f"float8_{kind}"
    arguments = [
        array("out", 1024, element=element if output == "fp8" else output),
        given("a", 1024, element, FillRange=[-1, 1]),
        given("b", 1024, element),
    ]
    project = write(tmp_path, kind, source, arguments, range(5))
    tune(project, "--strategy", "exhaustive", *ONE_COMPILER)
    right = [
        r["configuration"]["MODE"] for r in t4_results(project) if r["invalidity"] == "correct"
    ]
    assert sorted(right) == [0, 1]


@pytest.mark.parametrize(
    ("parameter", "status"),
    [("__nv_fp8x4_e4m3", 0), ("unsigned", 0), ("__nv_fp8_e5m2", 2), ("float", 2), ("__half", 2)],
)
def test_the_signature_tells_the_kinds_apart(tmp_path, parameter, status):
    source = f"__global__ void kernel({parameter} *out) {{}}"
    keys = {**CUDA_KERNEL, "ProblemSize": 4}
    arguments = [array("out", 4, element="float8_e4m3")]
    project = write_project(
        tmp_path, "#include <cuda_fp8.h>\n" + source, Arguments=arguments, **keys
    )
    done = kdyno("inspect", project, status=status)
    assert ("has the type float8_e4m3" in done.stderr) == (status != 0)

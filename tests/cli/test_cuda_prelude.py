"""Toolkit headers that NVRTC has precompiled change nothing but the time of a build."""

import contextlib
import os
import re
from pathlib import Path

import pytest
from test_cuda_compile import Compiler, pytestmark, run  # noqa: F401

SOURCE = """/* Not #include <mma.h>. */
#include <stdint.h>
#include <cuda_fp16.h>
#include <own.h>
__global__ void k(half *out) {
  out[__LINE__] = __float2half(x + OWN);
  MORE
}
"""
OWN = "#include <cuda_fp16.h>\nconstexpr uint32_t OWN = 10 * x;\n"


@pytest.fixture
def cuda(monkeypatch):
    monkeypatch.setenv("KDYNO_CACHE_MB", "0")
    compiler = Compiler()
    compiler.send_file("p/own.h", OWN)
    compiler.start(SOURCE, compile_jobs=1)
    yield compiler
    assert compiler.close() == 0


def can_precompile():
    release = re.search(r"release (\d+)\.(\d+)", run(".", "ptxas", "--version"))
    return tuple(map(int, release.groups())) >= (12, 8)


def count_precompiled():
    count = 0
    for link in Path("/proc").glob("[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            target = os.readlink(link)
            if target.startswith(os.environ["TMPDIR"]) and target.endswith("(deleted)"):
                count += link.stat().st_size > 1 << 20
    return count


def test_each_configuration_gets_the_code_of_a_plain_build(cuda):
    configurations = [{"x": x, "MORE": ""} for x in (1, 2, 3)]
    plain = [cuda.accept(defines, emit="source")["digest"] for defines in configurations]
    assert count_precompiled() == 0
    reports = [cuda.accept(defines) for defines in configurations]
    assert count_precompiled() == can_precompile()
    assert [report["digest"] for report in reports] == plain
    assert len(set(plain)) == 3
    assert not any(report.get("log") for report in reports)


def test_errors_and_other_options_are_unaffected(cuda):
    good = {"x": 1, "MORE": ""}
    cuda.accept(good)
    failed = cuda.compile(good | {"MORE": "nothing();"})
    assert failed["status"] == "compile"
    assert failed["message"].startswith("k.cu(7)")
    assert cuda.compile(good, options=["-D__half=("])["status"] == "compile"
    cuda.accept(good)

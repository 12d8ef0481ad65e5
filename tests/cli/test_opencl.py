"""What is particular to the OpenCL back end."""

import json
import sys

from programs import kdyno, tune
from projects import array, reference, scalar, write_project

SOURCE = """__kernel void k(__global float *out) {
  __local float shared[16];
  shared[get_local_id(0)] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = shared[0] + 5;
}"""


def project(folder, source=SOURCE, **keys):
    keys = {
        "Language": "OpenCL",
        "KernelName": "k",
        "KernelFile": "kernel.cl",
        "Timing": None,
        "Iterations": 2,
        "GlobalSize": {"X": "1"},
        "LocalSize": {"X": "1"},
        "ReferenceArguments": [reference("out", "7")],
        **keys,
    }
    return write_project(folder, source, {"x": [2]}, **keys)


def test_inspect_shows_the_drivers_figures_and_the_source(tmp_path):
    shown = json.loads(kdyno("inspect", project(tmp_path), "--emit", "source", "--json").stdout)
    assert shown["local_bytes"] >= 64 and shown["max_threads"] >= 1
    assert "#define x 2\n" in shown["code"] and shown["code"].endswith(SOURCE)


def test_inspect_says_what_code_is_on_offer(tmp_path):
    assert "“source”" in kdyno("inspect", project(tmp_path), "--emit", "asm", status=2).stderr


def test_vectors_and_null_pointers_are_passed(tmp_path):
    source = """__kernel void k(__global float *out, float3 v, __global float *none) {
      out[0] = none ? 0 : v.s0 + x * v.s2;
    }"""
    none = {"Name": "none", "Type": "float", "MemoryType": "Null"}
    arguments = [array("out"), scalar("v", [1, 0, 3], "float3"), none]
    summary = tune(project(tmp_path, source, Arguments=arguments))
    assert (summary["failed"], summary["checked"]) == (0, True)


def test_a_generator_runs_once_for_a_build(tmp_path):
    calls = tmp_path / "calls"
    script = f"open({str(calls)!r}, 'a').write('.')\nprint({SOURCE!r})"
    (tmp_path / "generate.py").write_text(script)
    kdyno("run", project(tmp_path, "", Generator=[sys.executable, "generate.py"]))
    assert calls.read_text() == "."

"""What makes the loop quick must never change a result."""

import os
from pathlib import Path

import pytest
from programs import kdyno, t4_results, tune
from projects import write_project

PLUS_OFFSET = "#include <offset.h>\nfloat kernel(float *out) { out[0] = 1; return x + OFFSET; }\n"


def run(project, *options):
    """Each configuration's time, and the names of the figures that came with it."""
    tune(project, "--fresh", "--strategy", "exhaustive", *options)
    results = t4_results(project)
    assert {result["invalidity"] for result in results} == {"correct"}, results
    times = [result["times"]["runtimes"][0] for result in results]
    return times, [figure["name"] for result in results for figure in result["measurements"]]


def list_entries():
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob("kernel-dyno/builds/*"))


def test_a_second_run_compiles_nothing(tmp_path):
    project = write_project(tmp_path)
    assert "cached_build" not in run(project)[1]
    times, figures = run(project)
    assert (times, figures.count("cached_build")) == ([3, 1, 2], 3)


def test_a_changed_header_of_the_project_is_compiled(tmp_path):
    project = write_project(tmp_path, PLUS_OFFSET.replace("<offset.h>", '"offset.h"'))
    for offset in (1, 2):
        (tmp_path / "offset.h").write_text(f"#define OFFSET {offset}\n")
        assert run(project)[0] == [3 + offset, 1 + offset, 2 + offset]


def test_a_changed_or_hidden_system_header_is_compiled(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second folder"
    first.mkdir()
    second.mkdir()
    monkeypatch.setenv("C_INCLUDE_PATH", f"{first}:{second}")
    project = write_project(tmp_path / "project", PLUS_OFFSET)
    for offset, folder in enumerate([second, second, first]):
        (folder / "offset.h").write_text(f"#define OFFSET {offset}\n")
        assert run(project, "--jobs", 1)[0] == [3 + offset, 1 + offset, 2 + offset]
    assert run(project)[1].count("cached_build") == 3


def test_a_header_that_was_only_asked_for_is_compiled_once_it_is_there(tmp_path, monkeypatch):
    (tmp_path / "system").mkdir()
    monkeypatch.setenv("C_INCLUDE_PATH", str(tmp_path / "system"))
    source = "#if __has_include(<offset.h>)\n#include <offset.h>\n#else\n#define OFFSET 0\n#endif\n"
    project = write_project(tmp_path / "project", source + PLUS_OFFSET.split("\n")[1], {"x": [1]})
    assert run(project)[0] == [1]
    (tmp_path / "system" / "offset.h").write_text("#define OFFSET 1\n")
    assert run(project)[0] == [2]


def test_a_damaged_entry_is_compiled_again(tmp_path):
    project = write_project(tmp_path)
    run(project)
    for entry in list_entries():
        entry.write_bytes(entry.read_bytes()[:-100])
    times, figures = run(project)
    assert times == [3, 1, 2] and "cached_build" not in figures


def test_the_cache_can_be_turned_off_and_keeps_the_latest_used(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_CACHE_MB", "0")
    project = write_project(tmp_path)
    run(project)
    assert not list_entries()
    monkeypatch.delenv("KDYNO_CACHE_MB")
    run(project)
    largest = max(entry.stat().st_size for entry in list_entries())
    monkeypatch.setenv("KDYNO_CACHE_MB", str(1.5 * largest / 1e6))
    project = write_project(tmp_path, parameters={"x": [3]})
    for _ in range(2):
        assert run(project)[1].count("cached_build") == 1
        assert len(list_entries()) == 1


@pytest.mark.parametrize(("language", "file"), [("C", "kernel.c"), ("C++", "kernel.cpp")])
def test_a_precompiled_header_keeps_line_numbers(tmp_path, language, file):
    source = """\ufeff/* A\r\n comment. */\r\n#include <math.h> // here\r\n#include <string.h>\r
float kernel(float *out) { *out = 1;\r
#ifdef KDYNO_PRECOMPILED\r
  return 100 * TILE + __LINE__;\r
#endif\r
  return TILE;\r
}"""
    project = write_project(
        tmp_path, source, {"TILE": [3, 1, 2]}, Language=language, KernelFile=file
    )
    assert run(project, "--jobs", 1)[0] == [3, 107, 207]


def test_only_some_configurations_may_need_the_mathematics_library(tmp_path):
    source = """#include <math.h>
float kernel(float *out) { *out = 1; volatile double x = POWER;
  return POWER ? roundf(exp(x)) : 1; }"""
    project = write_project(tmp_path, source, {"POWER": [0, 1, 2]})
    assert run(project, "--jobs", 1)[0] == [1, 3, 7]


def test_a_parameter_still_reaches_a_system_header(tmp_path):
    source = (
        "#include <assert.h>\nfloat kernel(float *out) { *out = 1; assert(0); return NDEBUG; }\n"
    )
    project = write_project(tmp_path, source, {"NDEBUG": [1, 2, 3]})
    assert run(project, "--jobs", 1)[0] == [1, 2, 3]


def test_identical_binaries_are_timed_once(tmp_path):
    # A call into the C library gives the binary a table of versions.
    source = "#include <unistd.h>\nfloat kernel(float *out) { out[0] = getpid() > 0; return x; }\n"
    project = write_project(tmp_path, source, {"idle": [0, 1, 2], "x": [2, 1]})
    times, figures = run(project)
    # The baseline, which records the outputs, stands for no other.
    assert (sorted(times), figures.count("identical_binary")) == ([1, 1, 1, 2, 2, 2], 3)


def test_one_binary_with_other_arguments_is_timed_again(tmp_path):
    source = "float kernel(int n) { return n; }\n"
    argument = {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": "x"}
    times, figures = run(write_project(tmp_path, source, Arguments=[argument]))
    assert times == [3, 1, 2] and "identical_binary" not in figures


def test_openmp_settings_stay_with_their_configuration(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setenv("OMP_SCHEDULE", "dynamic,5")
    source = """#include <omp.h>
float kernel(float *out) { *out = 1;
  static int calls;
  if (x == 3 && !calls++) omp_set_num_threads(1), omp_set_schedule(omp_sched_static, 2);
  omp_sched_t kind;
  int chunk;
  omp_get_schedule(&kind, &chunk);
  return 10 * omp_get_max_threads() + chunk;
}"""
    assert run(write_project(tmp_path, source))[0] == [12, 45, 45]


def test_openmp_threads_have_their_configurations_float_mode(tmp_path):
    source = """float kernel(float *out) { *out = 1;
  int flushing = 0;
#pragma omp parallel num_threads(2) reduction(+ : flushing)
  {
    volatile float least = 0x1p-126f, half = least / 2;
    flushing += half == 0;
  }
  return 10 + flushing;
}"""
    options = ["-ffast-math", "-O2", "-Ofast"]
    project = write_project(tmp_path, source, {"option": options}, CompilerOptions=["{option}"])
    # From GCC 13 on, these options leave the mode of a library alone.
    assert run(project)[0] in ([12, 10, 12], [10, 10, 10])


def test_pocl_makes_the_machine_code_without_running_the_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path / "pocl"))
    source = "__kernel void crash(__global float *out) { out[1L << 44] = x; }\n"
    launch = {"GlobalSize": {"X": "8"}, "LocalSize": {"X": "4"}, "Timing": None}
    project = write_project(
        tmp_path, source, Language="OpenCL", KernelFile="k.cl", KernelName="crash", **launch
    )
    kdyno("inspect", project)
    assert list(tmp_path.glob("pocl/**/4-1-1*/crash.so"))

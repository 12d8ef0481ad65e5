"""The OpenCL back end, on PoCL behind a layer with the habits of GPUs' drivers."""

import pytest
from opencl_double import use_layer
from programs import ONE_COMPILER, PATIENCE_S, kdyno, t4_results, tune
from projects import reference, write_project

SEVEN = "__kernel void k(__global float *out) { if (get_global_id(0) == 0) out[0] = 7; }"


@pytest.fixture(autouse=True)
def layer(monkeypatch, tmp_path_factory):
    use_layer(monkeypatch)
    monkeypatch.setenv("KDYNO_DOUBLE_STORE", str(tmp_path_factory.mktemp("store")))


def project(folder, source=SEVEN, values=(1,), expected="7", **keys):
    defaults = {
        "Language": "OpenCL",
        "KernelName": "k",
        "KernelFile": "kernel.cl",
        "Timing": None,
        "Iterations": 2,
        "GlobalSize": {"X": "x"},
        "LocalSize": {"X": "x"},
        "ReferenceArguments": [reference("out", expected)],
    }
    return write_project(folder, source, {"x": list(values)}, **{**defaults, **keys})


def results(path, *options):
    tune(path, "--strategy", "exhaustive", *ONE_COMPILER, "--timeout", PATIENCE_S, *options)
    return sorted(t4_results(path), key=lambda result: result["configuration"]["x"])


def endings(path, *options):
    return [result["invalidity"] for result in results(path, *options)]


def figures(result):
    return [figure["name"] for figure in result["measurements"]]


def test_nvidias_limit_of_256_for_every_kernel_is_not_believed(tmp_path):
    large, too_large = results(project(tmp_path, values=[1024, 1 << 20]))
    assert (large["invalidity"], too_large["invalidity"]) == ("correct", "constraints")
    assert "max_threads" not in figures(large)


def test_amd_runs_a_large_group_only_if_the_kernel_requires_it(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "amd")
    required = "#if x == 512\n__attribute__((reqd_work_group_size(x, 1, 1)))\n#endif\n"
    assert endings(project(tmp_path, required + SEVEN, [512, 1024])) == ["correct", "constraints"]


def test_an_edited_header_is_not_served_from_nvidias_cache(tmp_path):
    source = '#include "value.h"\n' + SEVEN.replace("7", "VALUE")
    # PoCL would find a header in the project's own folder without the layer's help.
    (tmp_path / "src").mkdir()
    for value in "78":
        (tmp_path / "src" / "value.h").write_text(f"#define VALUE {value}\n")
        path = project(tmp_path, source, expected=value, KernelFile="src/kernel.cl")
        assert endings(path) == ["correct"]


def test_options_that_act_after_the_binary_keep_configurations_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "no-macros")
    one = {"X": "1"}
    cap = ["-cl-nv-maxrregcount={min(x, 64)}"]
    path = project(
        tmp_path, SEVEN, [32, 64, 65], GlobalSize=one, LocalSize=one, CompilerOptions=cap
    )
    assert sum("identical_binary" in figures(result) for result in results(path)) == 1


def test_a_gpu_in_exclusive_mode_is_tuned_by_one_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "exclusive")
    source = "#if x == 2\n#error two\n#endif\n" + SEVEN
    assert endings(project(tmp_path, source, [1, 2]), "--jobs", 2) == ["correct", "compile"]


def test_a_crash_in_a_batch_is_no_mere_lack_of_resources(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "crash-in-batch")
    path = project(tmp_path, Power={"Command": ["echo", "50"]})
    refusal = kdyno("tune", path, "--power", "all", "--timeout", PATIENCE_S, status=1)
    assert [result["invalidity"] for result in t4_results(path)] == ["runtime"], refusal.stderr


# Each of the x million steps waits for the one before, so takes a cycle at the least.
SPINS = """__kernel void k(__global float *out) {
  volatile int count = 0;
  while (count < x * 1000000) count++;
  out[0] = 7;
}"""


@pytest.mark.parametrize("habit", ["counted", "frozen", "slow", "fast", "backwards", "absent", ""])
def test_made_up_timestamps_give_way_to_the_hosts_clock(tmp_path, monkeypatch, habit):
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", f"stamps-{habit}")
    one = {"X": "1"}
    path = project(tmp_path, SPINS, [1], GlobalSize=one, LocalSize=one, Iterations=5)
    done = kdyno("tune", path, "--timeout", PATIENCE_S)
    (result,) = t4_results(path)
    assert 0.1 < min(result["times"]["runtimes"]) < 100
    assert ("host_clock" in figures(result)) == bool(habit)
    assert done.stderr.count("timed by the host's clock") == bool(habit)

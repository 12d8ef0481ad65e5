"""The CUDA back end, on a double of the driver that runs kernels on the CPU."""

import json

import pytest
from cuda_double import DOUBLE, use_double
from programs import ONE_COMPILER, kdyno, t4_results, tune
from projects import CUDA_KERNEL, array, reference, scalar, write_project


@pytest.fixture(autouse=True)
def calls(monkeypatch, tmp_path, tmp_path_factory):
    """Gives the driver's launches and fills so far, each as [process, device, call, detail]."""
    use_double(monkeypatch, tmp_path_factory)
    log = tmp_path / "driver.log"
    monkeypatch.setenv("KDYNO_DOUBLE_LOG", str(log))
    return lambda: [line.split() for line in log.read_text().splitlines()]


def write_cuda(folder, body, expected, signature="", arguments=(), head="", **keys):
    """Of 64 threads, thread i runs `body` and should leave `expected` in out[i]."""
    source = f"""{head}
    __global__ void kernel(float *out{signature}) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      {body}
    }}"""
    defaults = {
        **CUDA_KERNEL,
        "Iterations": 2,
        "GlobalSize": {"X": "2"},
        "LocalSize": {"X": "32"},
        "Arguments": [array("out", 64), *arguments],
        "ReferenceArguments": [reference("out", expected)],
        "parameters": {"P": [1]},
    }
    return write_project(folder, source, **{**defaults, **keys})


def counting(name, size, element="float", **keys):
    return array(name, size, "ReadOnly", element, FillType="Generator", DataSource="i", **keys)


def results_by_value(project):
    return {result["configuration"]["P"]: result for result in t4_results(project)}


def endings(project, *options):
    """How each configuration ended, in rising order of P."""
    tune(project, "--strategy", "exhaustive", *ONE_COMPILER, *options)
    return [result["invalidity"] for _, result in sorted(results_by_value(project).items())]


def test_every_fault_is_a_row_with_its_reason(cases):
    project = cases / "faults-cuda.json"
    summary = tune(project, "--timeout", 3)
    assert summary["measured"] == 14
    assert summary["best"]["configuration"]["MODE"] in (0, 10, 11, 13)
    results = {result["configuration"]["MODE"]: result for result in t4_results(project)}
    modes = {}
    for mode, result in sorted(results.items()):
        modes.setdefault(result["invalidity"], []).append(mode)
    assert modes == {
        "correct": [0, 10, 11, 13],
        "runtime": [1, 12],
        "timeout": [2],
        "compile": [3],
        "constraints": [8],
        "correctness": [4, 5, 6, 7, 9],
    }
    assert "CUDA_ERROR_ILLEGAL_ADDRESS" in results[1]["message"]
    assert "faults.cu(10)" in results[3]["message"]
    assert all(part in results[4]["message"] for part in ("out", "777", "155", "156"))
    assert "shared" in results[8]["message"]
    assert "out" in results[9]["message"]
    assert results[10]["output"].count("a message") == 1
    assert "i != 99" in results[12]["message"] + results[12].get("output", "")


def test_a_sticky_error_costs_one_configuration_and_one_process(tmp_path, calls):
    project = write_cuda(
        tmp_path, "if (P == 2) __trap(); out[i] = i;", "i", parameters={"P": [1, 2, 3, 4]}
    )
    assert endings(project, "--jobs", 1) == ["correct", "runtime", "correct", "correct"]
    assert len({call[0] for call in calls()}) == 2


def test_an_oversized_block_keeps_the_process(tmp_path, calls):
    project = write_cuda(
        tmp_path,
        "if (i < 64) out[i] = i;",
        "i",
        parameters={"P": [32, 2048, 64]},
        LocalSize={"X": "P"},
    )
    assert endings(project) == ["correct", "correct", "constraints"]
    assert "1024" in results_by_value(project)[2048]["message"]
    assert len({call[0] for call in calls()}) == 1


def test_scalars_of_every_width_arrive_in_order(tmp_path):
    arguments = [
        scalar("a", -3, "int8"),
        scalar("b", 0.25, "double"),
        scalar("c", 60000, "uint16"),
        scalar("d", "2**40 + P", "int64"),
        scalar("e", 1.5, "float"),
        counting("in", 64, "int16"),
    ]
    project = write_cuda(
        tmp_path,
        "out[i] = (a == -3 && b == 0.25 && c == 60000 && d == (1LL << 40) + 1) * e * in[i];",
        "1.5 * i",
        ", signed char a, double b, unsigned short c, long long d, float e, const short *in",
        arguments,
    )
    assert endings(project) == ["correct"]


def test_each_axis_of_the_grid_and_block_has_its_own_size(tmp_path):
    body = """int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
      int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
      out[block * 120 + thread] = gridDim.x * 1e5 + gridDim.y * 1e4 + gridDim.z * 1e3 +
                                  blockDim.x * 100 + blockDim.y * 10 + blockDim.z;"""
    project = write_cuda(
        tmp_path,
        body,
        "327456",
        ProblemSize=[9, 10, 37],
        LocalSize={"X": "4", "Y": "5", "Z": "6"},
        Arguments=[array("out", 3 * 2 * 7 * 120)],
    )
    assert endings(project) == ["correct"]


def test_a_template_is_named_with_its_parameters(tmp_path):
    head = "template <int factor, class T>"
    project = write_cuda(
        tmp_path,
        "out[i] = T(factor) * i;",
        "2 * i",
        head=head,
        KernelName="kernel<P, float>",
        parameters={"P": [2, 3]},
    )
    assert endings(project) == ["correct", "correctness"]


def test_constants_are_filled_in_every_module(tmp_path):
    project = write_cuda(
        tmp_path,
        "out[i] = table[(i + P) % 64] - P + (i + P >= 64) * 64;",
        "i",
        arguments=[counting("table", 64, MemoryType="Symbol")],
        head="__constant__ float table[64];",
        parameters={"P": [1, 2]},
    )
    assert endings(project) == ["correct", "correct"]


def test_dynamic_shared_memory_goes_up_to_the_opt_in_limit(tmp_path):
    body = """extern __shared__ float staged[];
      float *last = staged + P * 256 - 32;
      last[threadIdx.x] = i;
      __syncthreads();
      out[i] = last[threadIdx.x ^ 1];"""
    project = write_cuda(
        tmp_path,
        body,
        "i + 1 - i % 2 * 2",
        parameters={"P": [1, 164, 163]},
        SharedMemory="P * 1024",
    )
    assert endings(project) == ["correct", "correct", "constraints"]
    assert "shared" in results_by_value(project)[164]["message"]


def test_textures_are_read_as_the_project_says(tmp_path):
    wrapped = {"Width": 8, "AddressMode": "wrap", "NormalizedCoordinates": True}
    arguments = [
        counting("line", 64, "int32", MemoryType="Texture"),
        counting("smooth", 72, MemoryType="Texture", Texture={"Width": 8, "FilterMode": "linear"}),
        counting("tiled", 64, MemoryType="Texture", Texture=wrapped),
    ]
    body = """float u = i % 8 + 0.5f, v = i / 8 + 0.5f;
      out[i] = tex1Dfetch<int>(line, i) + 100 * tex2D<float>(smooth, u, v + 0.5f) +
               10000 * tex2D<float>(tiled, u / 8 + 1, v / 8);"""
    signature = "".join(f", cudaTextureObject_t {argument['Name']}" for argument in arguments)
    project = write_cuda(tmp_path, body, "i + 100 * (i + 4) + 10000 * i", signature, arguments)
    assert endings(project) == ["correct"]


def test_a_linked_source_is_called(tmp_path):
    (tmp_path / "twice.cu").write_text("__device__ float twice(float v) { return 2 * v; }\n")
    head = "__device__ float twice(float v);"
    project = write_cuda(
        tmp_path, "out[i] = twice(i);", "2 * i", head=head, SourceFiles=["twice.cu"]
    )
    assert endings(project) == ["correct"]


def test_a_gpu_that_cuda_13_dropped_gets_nvrtc_12(tmp_path, monkeypatch):
    if not (DOUBLE / "libnvrtc.so.13").exists():
        pytest.skip("the toolkit is not CUDA 13")
    monkeypatch.setenv("KDYNO_DOUBLE_MAJOR", "7")
    (tmp_path / "lib64").mkdir()
    (tmp_path / "lib64" / "libnvrtc.so.12").symlink_to(DOUBLE / "libnvrtc.so.13")
    project = write_cuda(tmp_path, "out[i] = i;", "i")
    assert "Set CUDA_HOME to a CUDA 12" in kdyno("tune", project, status=1).stderr
    # What stands for NVRTC 12 is found and asked, and is really 13.
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    assert "compiles only for sm_75" in kdyno("tune", project, status=1).stderr


def test_several_devices_are_listed_and_one_is_chosen(tmp_path, monkeypatch, calls):
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "3")
    devices = json.loads(kdyno("devices", "--json").stdout)["devices"]
    gpus = {device["id"]: device for device in devices if device["id"].startswith("cuda:")}
    assert list(gpus) == ["cuda:0", "cuda:1", "cuda:2"]
    assert "0000:43:00.0" in gpus["cuda:2"].values()
    assert endings(write_cuda(tmp_path, "out[i] = i;", "i"), "--device", "cuda:2") == ["correct"]
    assert {call[1] for call in calls()} == {"2"}


@pytest.mark.parametrize(
    ("failure", "name"),
    [("cuMemAlloc_v2=2", "OUT_OF_MEMORY"), ("cuLaunchKernel=701", "OUT_OF_RESOURCES")],
)
def test_a_driver_error_is_named(tmp_path, monkeypatch, failure, name):
    monkeypatch.setenv("KDYNO_DOUBLE_FAIL", failure)
    assert name in kdyno("tune", write_cuda(tmp_path, "out[i] = i;", "i"), status=1).stderr


@pytest.mark.parametrize(
    ("failure", "cause"), [("cuLaunchKernel=214", "hardware"), ("cuMemAlloc_v2=2", "memory")]
)
def test_a_failure_of_the_moment_is_tried_again(tmp_path, monkeypatch, failure, cause):
    project = write_cuda(tmp_path, "out[i] = i;", "i", parameters={"P": [1, 2]})
    with monkeypatch.context() as trouble:
        trouble.setenv("KDYNO_DOUBLE_FAIL", failure)
        tune(project, status=1)
    assert {result["cause"] for result in t4_results(project)} == {cause}
    assert endings(project) == ["correct", "correct"]


def test_stored_verdicts_follow_a_header_that_only_a_macro_names(tmp_path):
    head = "#define S(a) #a\n#define NAME(n) S(tile_##n.h)\n#include NAME(2)"
    keys = {"head": head, "CompilerOptions": f"-I{tmp_path}/far", "parameters": {"P": [1, 2, 3]}}
    project = write_cuda(tmp_path / "project", "out[i] = i + (P == WRONG);", "i", **keys)
    (tmp_path / "far").mkdir()
    for wrong in (2, 3):
        (tmp_path / "far/tile_2.h").write_text(f"#define WRONG {wrong}\n")
        assert endings(project).index("correctness") == wrong - 1
    assert tune(project)["measured"] == 0


@pytest.mark.parametrize("head", ["#define P 1", "constexpr int P = 1;", "#include <p.h>"])
def test_the_sources_own_value_hides_no_wrong_configuration(tmp_path, head):
    (tmp_path / "p.h").write_text("#define P 1")
    keys = {"head": head, "parameters": {"P": [1, 2]}, "CompilerOptions": f"-I{tmp_path}"}
    project = write_cuda(tmp_path / "project", "out[i] = i * P;", "i", **keys)
    assert endings(project) == ["correct", "correctness"]

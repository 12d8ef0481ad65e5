"""The module on OpenCL, and on the doubles of CUDA and NVML. CUDA runs as a script of its own,
since a process cannot change where it finds libraries."""

import json
import subprocess
import sys

import kdyno
import numpy as np
from cuda_double import use_double, use_nvml_double
from kdyno.integration import TuneResults
from programs import EXAMPLES, PATIENCE_S, ROOT

CUDA_SCRIPT = '''
import ctypes, json, kdyno, numpy as np
from kdyno.observers.nvml import get_nvml_gr_clocks
from kdyno.observers.register import RegisterObserver

class OnGpu:
    def __init__(self, array):
        driver, context, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
        size = ctypes.c_size_t(array.nbytes)
        assert not (driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
                    or driver.cuCtxSetCurrent(context)
                    or driver.cuMemAlloc_v2(ctypes.byref(address), size)
                    or driver.cuMemcpyHtoD_v2(address, ctypes.c_void_p(array.ctypes.data), size))
        self.__cuda_array_interface__ = {"shape": (array.size // 2,), "strides": (8,),
                                         "typestr": "<f4", "data": (address.value, 0)}

source = """
__constant__ float offsets[4];
texture<float, 2> image;
template <typename T> __global__ void mix(T *out, const T *in) {
  extern __shared__ float kept[];
  int i = blockIdx.x * W + threadIdx.x;
  kept[threadIdx.x] = in[i];
  out[i] = kept[threadIdx.x] + offsets[1] + tex2D(image, 2, 1);
}"""
values = np.arange(128, dtype="f4")
results, _ = kdyno.tune_kernel(
    "mix<float>", source, 64, [np.zeros(64, "f4"), OnGpu(values)], {"W": [32, 2048]},
    block_size_names=["W"], answer=[values[::2] + 1 + 5, None], observers=[RegisterObserver()],
    cmem_args={"offsets": values[:2]}, smem_args={"size": lambda p: 4 * p["W"]},
    texmem_args={"image": {"array": values[:6].reshape(2, 3), "address_mode": "clamp"}}, quiet=True)
print(json.dumps([results, get_nvml_gr_clocks(0, 2, quiet=True)]))
'''


def run_script(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, text=True, timeout=PATIENCE_S).splitlines()[-1]


def test_the_manuals_example_prints_a_winner():
    script = EXAMPLES / "scripts" / "module" / "scale.py"
    assert run_script(script) in ("32", "128")
    assert script.read_text().split('"""\n\n')[1] in (ROOT / "docs/kernel-tuner.md").read_text()


def test_cuda_memories_and_observers(monkeypatch, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    use_nvml_double(monkeypatch)
    [result], clocks = json.loads(run_script("-c", CUDA_SCRIPT))
    assert result["W"] == 32 and 0 < result["num_regs"] < 256
    assert clocks == {"nvml_gr_clock": [900, 1410]}


def test_stored_results_make_a_header():
    for device, times in [("GPU A", [1, 2, 1.01]), ("GPU-B", [5, 4, 4.01])]:
        results = [{"x": np.int32(x), "time": time} for x, time in enumerate(times)]
        kdyno.store_results("r.json", "k", "", {"x": []}, (8, 8), results, {"device_name": device})
    assert TuneResults("r.json").get_best_config("GPU A", (8, 8)) == {"x": 0}
    kdyno.create_device_targets("k.h", "r.json")
    for option, value in [
        ("-DTARGET_GPU_B", "1"),
        ("-DTARGET_OTHER", "2"),
        ("-Dkernel_tuner", "x"),
    ]:
        command = ["cc", "-E", "-P", option, "-include", "k.h", "-"]
        assert subprocess.check_output(command, input="x", text=True).strip() == value


def test_a_lucky_time_does_not_displace_the_winner_in_stored_results():
    results = [{"x": x, "time": time} for x, time in enumerate([0.99, 1, 1, 1.02, 2])]
    results[2] = kdyno.util.Winner(results[2], ("time", False), results)
    kdyno.store_results("r.json", "k", "", {"x": []}, 8, results, {"device_name": "A"})
    stored = TuneResults("r.json")
    assert stored.get_best_config("A", 8) == {"x": 2}
    assert [record["tunable_parameters"]["x"] for record in stored.data] == [2, 1, 3]


def test_what_differs_from_the_winner_is_not_stored_beside_it():
    for size, fastest in [(8, 0), (16, 1)]:
        results = [{"x": fastest, "time": 1}, {"x": 2, "time": 1.01, "checked": False}]
        kdyno.store_results("r.json", "k", "", {"x": []}, size, results, {"device_name": "A"})
    assert TuneResults("r.json").get_best_config() == {"x": 0}


def test_the_version_is_the_programs():
    printed = subprocess.check_output(["kdyno", "--version"], text=True)
    assert printed.split() == ["kdyno", kdyno.__version__]

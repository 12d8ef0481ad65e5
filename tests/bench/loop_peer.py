"""The part of bench_loop.py that runs in Kernel Tuner's environment, in a workload's folder."""

import ctypes
import json
import statistics
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

FILTER = 9
ROUNDS = 31
WORKLOAD = json.loads(Path("workload.json").read_text())
N = WORKLOAD["n"]
IS_OPENCL = WORKLOAD["file"].endswith(".cl")


def make_data():
    random = np.random.default_rng(0)
    if WORKLOAD["kernel"] == "matmul":
        a, b = random.random((2, N, N), np.float32)
        expected = a.astype(float) @ b
    else:
        a = random.random((N + FILTER - 1,) * 2, np.float32)
        b = random.random((FILTER, FILTER), np.float32)
        expected = sum(a[i : i + N, j : j + N] * b[i, j] for i, j in np.ndindex(b.shape))
    for name, array in [("a", a), ("b", b), ("expected", expected)]:
        np.save(name, array.astype(np.float32))


def load_arguments():
    return [np.zeros((N, N), np.float32), np.load("a.npy"), np.load("b.npy"), np.int32(N)]


def tune():
    from kernel_tuner import tune_kernel

    warnings.filterwarnings("ignore", "None of the tunable parameters specify thread block")
    grid = {f"grid_div_{axis}": [f"block_size_{axis}", f"tile_size_{axis}"] for axis in "xy"}
    results, _ = tune_kernel(
        WORKLOAD["kernel"],
        WORKLOAD["file"],
        (N, N),
        load_arguments(),
        WORKLOAD["parameters"],
        answer=[np.load("expected.npy"), None, None, None],
        atol=WORKLOAD["tolerance"],
        compiler_options=WORKLOAD["options"],
        quiet=True,
        **({"lang": "OpenCL", **grid} if IS_OPENCL else {"lang": "C", "compiler": "gcc"}),
    )
    best = min(results, key=lambda result: result["time"])
    return {
        "measured": len(results),
        "best": {name: best[name] for name in WORKLOAD["parameters"]},
        "timing_s": sum(result["benchmark_time"] for result in results) / 1000,
    }


def get_options(configuration):
    return WORKLOAD["options"] + [f"-D{name}={value}" for name, value in configuration.items()]


def load_c(configurations):
    *arrays, n = load_arguments()

    def load(index, configuration):
        library = f"./winner-{index}.so"
        options = ["-shared", "-fPIC", *get_options(configuration)]
        subprocess.run(["gcc", *options, WORKLOAD["file"], "-o", library], check=True)
        function = ctypes.CDLL(library)[WORKLOAD["kernel"]]
        function.restype = ctypes.c_float
        return lambda: function(*[array.ctypes for array in arrays], int(n))

    return [load(*pair) for pair in enumerate(configurations)]


def load_opencl(configurations):
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    *arrays, n = load_arguments()
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]

    def load(configuration):
        program = cl.Program(context, Path(WORKLOAD["file"]).read_text())
        kernel = cl.Kernel(program.build(get_options(configuration)), WORKLOAD["kernel"])
        items = [N // configuration[f"tile_size_{axis}"] for axis in "xy"]
        group = [configuration[f"block_size_{axis}"] for axis in "xy"]

        def launch():
            event = kernel(queue, items, group, *buffers, n)
            event.wait()
            return (event.profile.end - event.profile.start) / 1e6

        return launch

    return [load(configuration) for configuration in configurations]


def retime(*texts):
    """The quartiles of the first configuration's time over the second's, taken in pairs."""
    launches = (load_opencl if IS_OPENCL else load_c)([json.loads(text) for text in texts])
    ratios = []
    for turn in range(ROUNDS + 1):
        times = {index: launches[index]() for index in (turn % 2, 1 - turn % 2)}
        ratios.append(times[0] / times[1])
    return statistics.quantiles(ratios[1:])


if __name__ == "__main__":
    step = {"data": make_data, "tune": tune, "retime": retime}[sys.argv[1]]
    print(json.dumps(step(*sys.argv[2:])))

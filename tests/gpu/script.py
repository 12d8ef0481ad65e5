"""A Kernel Tuner script for two kernels of the corpus, which either tuner can run.

Usage: script.py CORPUS WORKLOAD STEP [ARGUMENT]… It prints JSON. CuPy makes the answers and times
the winners, so neither tuner judges itself.
"""

import importlib
import json
import statistics
import sys
from collections import namedtuple
from pathlib import Path

import numpy as np

ROUNDS, BATCH = 31, 10
AXES = "xy"

Workload = namedtuple("Workload", "kernel file size arguments constants parameters divisors")


def describe_convolution(random):
    side, width = 4096, 15
    image = random.random((side + width - 1) ** 2, np.float32)
    weights = random.random(width**2, np.float32)
    parameters = {
        "block_size_x": [32, 64],
        "block_size_y": [4, 8],
        "tile_size_x": [1, 2, 4],
        "tile_size_y": [1, 2, 4],
        "read_only": [0, 1],
        "filter_height": [width],
        "filter_width": [width],
    }
    return Workload(
        "convolution_kernel",
        "benchmark_hub/kernels/convolution_milo.cu",
        (side, side),
        [np.zeros(side**2, np.float32), image, weights],
        {"d_filter": weights},
        parameters,
        [[f"block_size_{axis}", f"tile_size_{axis}"] for axis in AXES],
    )


def describe_pnpoly(random):
    count = 20_000_000
    angles = np.sort(random.random(600) * 2 * np.pi)
    vertices = np.stack([np.cos(angles), np.sin(angles)], 1).astype(np.float32).ravel()
    points = random.standard_normal(2 * count, np.float32)
    parameters = {
        "block_size_x": [64, 128, 256],
        "tile_size": [2, 4, 8, 16],
        "between_method": [0, 1],
        "use_method": [0, 1],
    }
    return Workload(
        "cn_pnpoly",
        "kernel_tuner/examples/cuda/pnpoly.cu",
        (count,),
        [np.zeros(count, np.int32), points, np.int32(count)],
        {"d_vertices": vertices},
        parameters,
        [["block_size_x", "tile_size"]],
    )


def load(workload, configuration):
    """Gives a function that launches it, and the array that it writes."""
    import cupy

    options = tuple(f"-D{name}={value}" for name, value in configuration.items())
    source = Path(workload.file).read_text()
    module = cupy.RawModule(code=source, options=options, name_expressions=[workload.kernel])
    for name, values in workload.constants.items():
        cupy.ndarray(values.shape, values.dtype, module.get_global(name)).set(values)
    tiles = [int(np.prod([configuration[name] for name in names])) for names in workload.divisors]
    grid = tuple(-(-workload.size[axis] // tile) for axis, tile in enumerate(tiles))
    block = tuple(configuration.get(f"block_size_{axis}", 1) for axis in AXES)
    arguments = tuple(cupy.asarray(each) if each.ndim else each for each in workload.arguments)
    kernel = module.get_function(workload.kernel)
    return lambda: kernel(grid, block, arguments), arguments[0]


def save_answer(workload, path):
    launch, output = load(workload, {name: each[0] for name, each in workload.parameters.items()})
    launch()
    np.save(path, output.get())


def tune(workload, tuner, answer):
    results, environment = importlib.import_module(tuner).tune_kernel(
        workload.kernel,
        workload.file,
        workload.size,
        workload.arguments,
        workload.parameters,
        answer=[np.load(answer), None, None],
        atol=1e-3,
        cmem_args=workload.constants,
        lang="cupy",
        quiet=True,
        **{f"grid_div_{AXES[axis]}": names for axis, names in enumerate(workload.divisors)},
    )
    best = environment["best_config"]
    return {
        "right": sum(isinstance(result.get("time"), (float, np.floating)) for result in results),
        "best": {name: best[name] for name in workload.parameters},
        "time_ms": float(best["time"]),
    }


def retime(workload, *configurations):
    """The median time of each, taken in turn."""
    import cupy

    launches = [load(workload, json.loads(text))[0] for text in configurations]
    times = [[] for _ in launches]
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    for _ in range(ROUNDS):
        for index, launch in enumerate(launches):
            # The host queues the batch while this one runs.
            launch()
            start.record()
            for _ in range(BATCH):
                launch()
            stop.record()
            stop.synchronize()
            times[index].append(cupy.cuda.get_elapsed_time(start, stop) / BATCH)
    return [statistics.median(each) for each in times]


WORKLOADS = {"convolution": describe_convolution, "pnpoly": describe_pnpoly}
STEPS = {"answer": save_answer, "tune": tune, "retime": retime}

if __name__ == "__main__":
    corpus, name, step, *rest = sys.argv[1:]
    described = WORKLOADS[name](np.random.default_rng(0))
    print(json.dumps(STEPS[step](described._replace(file=f"{corpus}/{described.file}"), *rest)))

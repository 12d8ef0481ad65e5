"""An exhaustive, verified run against Kernel Tuner's, from start to exit, with cold caches."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peer import peer_python
from programs import KDYNO
from projects import array, scalar, write_project

HERE = Path(__file__).resolve().parent
TARGET_EACH, TARGET_MEAN = 1.4, 2.5
TOLERANCE = 1e-3
GROUPS = {"block_size_x": [8, 16, 32], "block_size_y": [4, 8]}
TILES = {"tile_size_x": [1, 2, 4], "tile_size_y": [1, 2, 4]}
WORKLOADS = {
    "opencl-compile": {
        "file": "matmul.cl",
        "kernel": "matmul",
        "n": 128,
        "options": [],
        "parameters": GROUPS | TILES,
    },
    "opencl-run": {
        "file": "convolution.cl",
        "kernel": "convolution",
        "n": 1024,
        "options": [],
        "parameters": GROUPS | TILES,
    },
    "c-light": {
        "file": "blocked.c",
        "kernel": "matmul",
        "n": 384,
        "options": ["-O3", "-march=native"],
        "parameters": {
            "BLOCK_I": [8, 32, 128],
            "BLOCK_J": [16, 32, 64, 128],
            "BLOCK_K": [4, 16, 64, 128],
        },
    },
    "c-immintrin": {
        "file": "avx.c",
        "kernel": "matmul",
        "n": 384,
        "options": ["-O3", "-march=native"],
        "parameters": {"ROWS": [1, 2, 4, 6], "VECTORS": [1, 2, 3, 4], "BLOCK_K": [32, 128, 384]},
    },
}
OPENCL = {
    "Language": "OpenCL",
    "Timing": None,
    "LocalSize": {"X": "block_size_x", "Y": "block_size_y"},
    "GridDivX": ["block_size_x", "tile_size_x"],
    "GridDivY": ["block_size_y", "tile_size_y"],
}


def write_workload(folder, workload):
    n, file = workload["n"], workload["file"]
    inputs = [
        {"Name": name, "AccessType": "ReadOnly", "FillType": "NumPy", "DataSource": f"{name}.npy"}
        for name in "ab"
    ]
    expected = {"Name": "expected", "TargetName": "out", "ValidationThreshold": TOLERANCE}
    write_project(
        folder,
        (HERE / "kernels" / file).read_text(),
        workload["parameters"],
        KernelFile=file,
        KernelName=workload["kernel"],
        CompilerOptions=workload["options"],
        Arguments=[array("out", n * n), *inputs, scalar("n", n)],
        ReferenceArguments=[expected | {"FillType": "NumPy", "DataSource": "expected.npy"}],
        **(OPENCL | {"ProblemSize": [n, n]} if file.endswith(".cl") else {"Compiler": "gcc"}),
    )
    (folder / "workload.json").write_text(json.dumps(workload | {"tolerance": TOLERANCE}))


def get_cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_cold(folder, *command):
    """The JSON that a command prints, its wall time and its CPU time."""
    with tempfile.TemporaryDirectory() as cache:
        caches = {"XDG_CACHE_HOME": cache, "POCL_CACHE_DIR": cache, "CCACHE_DISABLE": "1"}
        start, start_cpu = time.perf_counter(), get_cpu_seconds()
        done = subprocess.run(command, cwd=folder, env=os.environ | caches, capture_output=True)
        wall, cpu = time.perf_counter() - start, get_cpu_seconds() - start_cpu
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout), wall, cpu


def compare(folder, name, workload):
    peer = [peer_python(), HERE / "loop_peer.py"]
    write_workload(folder, workload)
    run_cold(folder, *peer, "data")
    theirs, their_s, their_cpu_s = run_cold(folder, *peer, "tune")
    tune = [KDYNO, "tune", "project.json", "--strategy", "exhaustive", "--json"]
    ours, our_s, our_cpu_s = run_cold(folder, *tune)
    assert ours["checked"] and (ours["measured"], ours["failed"]) == (theirs["measured"], 0), ours

    winners = ours["best"]["configuration"], theirs["best"]
    verdict = "the same"
    if winners[0] != winners[1]:
        low, median, high = run_cold(folder, *peer, "retime", *map(json.dumps, winners))[0]
        verdict = f"{median:.2f} ({low:.2f} to {high:.2f})"
    print(
        f"| {name} | {ours['measured']} | {their_s:.1f} ({their_cpu_s:.1f}) "
        f"| {theirs['timing_s'] / their_s:.0%} | {our_s:.1f} ({our_cpu_s:.1f}) "
        f"| {their_s / our_s:.2f}× | {verdict} |"
    )
    return their_s / our_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--quick", action="store_true", help="a few configurations of each")
    options = parser.parse_args()
    if unknown := set(options.names) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    print(
        "| Workload | Configurations | Kernel Tuner, s (CPU) | Of that, timing | kdyno, s (CPU) "
        "| Sooner | Our winner's time ÷ theirs (quartiles) |\n|---|---|---|---|---|---|---|"
    )
    ratios = []
    for name in options.names or WORKLOADS:
        workload = WORKLOADS[name]
        if options.quick:
            spaces = list(workload["parameters"].items())
            few = {key: values[:1] for key, values in spaces[:-1]} | dict(spaces[-1:])
            workload = workload | {"parameters": few}
        with tempfile.TemporaryDirectory() as scratch:
            ratios.append(compare(Path(scratch), name, workload))
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean: {mean:.2f}×, on {len(os.sched_getaffinity(0))} cores.")
    is_whole = not (options.names or options.quick)
    if is_whole and (min(ratios) < TARGET_EACH or mean < TARGET_MEAN):
        sys.exit(f"The targets are {TARGET_EACH}× for each and {TARGET_MEAN}× for the mean.")


if __name__ == "__main__":
    main()

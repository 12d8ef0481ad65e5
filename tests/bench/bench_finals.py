"""How often the right configuration wins: on synthetic times, and on a kernel beside busy work."""

import ctypes
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import BUILD, tune
from projects import write_project

CONFIGURATIONS = 50
RUNS = 20
# Every configuration has data of its own, so that none is taken for a copy of another.
SOURCE = """void kernel(float *out) {
  static volatile int configuration = x;
  volatile float start = 1;
  float value = start;
  for (int i = 0, steps = configuration == FASTEST ? 285000 : 300000; i < steps; i++)
    value = value * 0.5f + 1;
  out[0] = value;
}
"""


def tune_ours(folder, fastest):
    parameters = {"x": f"range({CONFIGURATIONS})"}
    options = [f"-DFASTEST={fastest}"]
    project = write_project(folder, SOURCE, parameters, Timing=None, CompilerOptions=options)
    summary = tune(project, "--strategy", "exhaustive")
    return summary["best"], summary["samples"]


def tune_by_mean_of_seven(folder, fastest):
    out, means = ctypes.c_float(), []
    for x in range(CONFIGURATIONS):
        library = folder / f"{x}.so"
        options = ["-O3", "-shared", "-fPIC", f"-Dx={x}", f"-DFASTEST={fastest}"]
        subprocess.run(["cc", *options, folder / "kernel.c", "-o", library], check=True)
        kernel = ctypes.CDLL(str(library)).kernel
        start = time.perf_counter()
        for _ in range(7):
            kernel(ctypes.byref(out))
        means.append(time.perf_counter() - start)
    return means.index(min(means))


def compare(scratch):
    wins = ties = peer_wins = samples = equal_samples = 0
    for run in range(RUNS):
        fastest = random.Random(run).randrange(CONFIGURATIONS)
        best, spent = tune_ours(scratch / f"faster-{run}", fastest)
        wins += best["configuration"]["x"] == fastest
        samples += spent
        peer_wins += tune_by_mean_of_seven(scratch / f"faster-{run}", fastest) == fastest
        best, spent = tune_ours(scratch / f"equal-{run}", -1)
        ties += bool(best["ties"])
        equal_samples += spent
    print(f"\nA C kernel beside a busy process on every core: {CONFIGURATIONS} configurations")
    print("| 5% faster wins | Samples | Equal: tie | Samples | Mean of seven wins | Samples |")
    print("|---|---|---|---|---|---|")
    print(
        f"| {wins} of {RUNS} | {samples // RUNS} | {ties} of {RUNS} | {equal_samples // RUNS} "
        f"| {peer_wins} of {RUNS} | {7 * CONFIGURATIONS} |"
    )


def main():
    subprocess.run([BUILD / "tests" / "bench" / "bench-finals"], check=True)
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch))
    finally:
        for process in busy:
            process.kill()
            process.wait()


if __name__ == "__main__":
    main()

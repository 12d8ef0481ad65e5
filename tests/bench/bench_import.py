"""Whether importing 1,000,000 results costs ten times what importing 100,000 does."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import KDYNO

SMALL, LARGE = 100_000, 1_000_000
# Ten times the results, with room for deeper indexes and a noisy machine.
MOST_RATIO = 15
NAMES = ["block_size_x", "block_size_y", "tile_x", "tile_y", "unroll", "width"]


def make_entries(count):
    """Each configuration's values, time and seven samples."""
    rng = random.Random(1)
    for number in range(count):
        ms = rng.uniform(1, 9)
        samples = [round(ms + step / 100, 5) for step in range(-3, 4)]
        yield dict(zip(NAMES, map(int, f"{number:06}"), strict=True)), ms, samples


def write_cache(file, count):
    header = {"tune_params_keys": NAMES, "tune_params": dict.fromkeys(NAMES, list(range(10)))}
    file.write(json.dumps(header)[:-1] + ', "cache": {')
    for i, (values, ms, samples) in enumerate(make_entries(count)):
        entry = values | {"time": ms, "times": samples, "compile_time": 900.0}
        key = ",".join(map(str, values.values()))
        file.write(f'{"," if i else ""}\n"{key}": {json.dumps(entry)}')
    file.write("}\n}")


def write_t4(file, count):
    file.write('{"metadata": {"timeunit": "milliseconds"}, "results": [')
    for i, (values, ms, samples) in enumerate(make_entries(count)):
        entry = {"configuration": values, "times": {"runtimes": samples}, "invalidity": "correct"}
        entry["measurements"] = [{"name": "time", "value": ms, "unit": "ms"}]
        file.write(f"{',' if i else ''}\n{json.dumps(entry)}")
    file.write("]}")


def measure(write, count):
    """Seconds, and peak resident MiB."""
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "recording.json")
        with recording.open("w") as file:
            write(file, count)
        command = [KDYNO, "import", recording, "--results", Path(folder, "r.kdyno"), "--json"]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            summary = json.load(process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
        assert (status, summary["imported"]) == (0, count)
        return time.perf_counter() - started, usage.ru_maxrss / 1024


def main():
    print(f"| Format | {SMALL:,} results | {LARGE:,} results | Ratio of times | Ratio of memory |")
    print("|---|---|---|---|---|")
    ratios = []
    for name, write in (("Kernel Tuner cache", write_cache), ("T4", write_t4)):
        small, large = measure(write, SMALL), measure(write, LARGE)
        ratios += [more / less for less, more in zip(small, large, strict=True)]
        cells = [f"{seconds:.1f} s, {mib:.0f} MiB" for seconds, mib in (small, large)]
        print(f"| {name} | {' | '.join(cells)} | {ratios[-2]:.1f} | {ratios[-1]:.1f} |")
    if max(ratios) > MOST_RATIO:
        sys.exit(f"A ratio is over {MOST_RATIO}.")


if __name__ == "__main__":
    main()

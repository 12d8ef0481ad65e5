"""Building spaces, against Kernel Tuner, and searching spaces too large to list."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from peer import peer_python
from programs import BUILD, SHARED

OURS = BUILD / "tests" / "bench" / "bench-space"
PEER_SCRIPT = Path(__file__).with_name("peer_space.py")
REPEATS = 5
MIN_SPEEDUP = 20
MIN_MEMORY_RATIO = 10
MAX_PEAK_MB = 200
EVALUATIONS = 3000

DIGITS = "abcdefghijklmno"
LARGE_SPACES = {
    "10^6": (DIGITS[:6], []),
    "10^15, in pairs": (DIGITS, ["a <= d", "c <= b", "e != f"]),
    "10^15, all tied": (DIGITS, [" + ".join(DIGITS) + " <= 70"]),
}


def report_of(*command):
    return json.loads(subprocess.check_output(list(map(str, command))))


def median(reports, key):
    return statistics.median(report[key] for report in reports)


def compare(name):
    path = SHARED / "data" / "t1" / f"{name}.json"
    if not path.exists():
        print(f"{name}: skipped, since {path} is missing")
        return True
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours.append(report_of(OURS, path))
        theirs.append(report_of(peer_python(), PEER_SCRIPT, path))
    assert ours[0]["valid"] == theirs[0]["valid"], (ours[0], theirs[0])
    speedup = median(theirs, "seconds") / median(ours, "seconds")
    memory_ratio = median(theirs, "added_mb") / median(ours, "added_mb")
    print(f"{name}: {ours[0]['valid']:,} valid")
    for side, reports in [("Kernel Dyno", ours), ("Kernel Tuner", theirs)]:
        milliseconds, megabytes = 1000 * median(reports, "seconds"), median(reports, "added_mb")
        print(f"  {side:13}{milliseconds:8.1f} ms{megabytes:8.1f} MB")
    print(
        f"  {speedup:.0f} times faster (target {MIN_SPEEDUP}), "
        f"in 1/{memory_ratio:.0f} of the memory (target 1/{MIN_MEMORY_RATIO})"
    )
    return speedup >= MIN_SPEEDUP and memory_ratio >= MIN_MEMORY_RATIO


def search(label, names, conditions):
    space = {
        "TuningParameters": [
            {"Name": name, "Type": "int", "Values": str(list(range(10)))} for name in names
        ],
        "Conditions": [{"Expression": condition} for condition in conditions],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "space.json"
        path.write_text(json.dumps({"ConfigurationSpace": space}))
        report = report_of(OURS, path, EVALUATIONS)
    print(
        f"{label}: {report['valid']:.4g} valid ({'estimated' if report['estimated'] else 'exact'}),"
        f" built in {1000 * report['seconds']:.1f} ms\n"
        f"  {EVALUATIONS} asks of {1000 * report['mean_ask_s']:.2f} ms"
        f" (slowest {1000 * report['slowest_ask_s']:.1f} ms), least cost {report['best']:.3g},"
        f" peak {report['peak_mb']:.1f} MB (target {MAX_PEAK_MB})"
    )
    return report["peak_mb"] < MAX_PEAK_MB


def main():
    met = [compare(name) for name in ["hub-gemm", "hub-hotspot"]]
    met += [search(label, *space) for label, space in LARGE_SPACES.items()]
    return 0 if all(met) else "A target was missed."


if __name__ == "__main__":
    sys.exit(main())

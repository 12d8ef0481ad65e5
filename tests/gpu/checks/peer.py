"""One script, run by Kernel Tuner and by the Python module, with empty caches."""

import json
import os
import sys
import time
from functools import partial

from report import judge
from trial import HERE, KDYNO, ROOT, Skip

from checks.measuring import TOLERANCE, compare

TUNERS = "kdyno", "kernel_tuner"


def prepend(variable, folder):
    return os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def check_workload(name, trial):
    corpus = trial.machine.options.corpus
    if not corpus:
        raise Skip("--corpus was not given")
    if trial.run(sys.executable, "-c", "import cupy, kernel_tuner", statuses=(0, 1)).status != 0:
        raise Skip("this Python lacks CuPy or Kernel Tuner")

    def run(step, *arguments):
        """Gives its answer and its seconds."""
        variables = {
            "PATH": prepend("PATH", KDYNO.parent),
            "PYTHONPATH": prepend("PYTHONPATH", ROOT / "python"),
            "CUPY_CACHE_DIR": str(trial.folder / f"{step}-cache"),
            "CUDA_CACHE_DISABLE": "1",
        }
        start = time.monotonic()
        command = sys.executable, "-B", HERE / "script.py", corpus.resolve(), name, step
        printed = trial.run(*command, *arguments, variables=variables).out
        return json.loads(printed.splitlines()[-1]), time.monotonic() - start

    answer = trial.folder / "answer.npy"
    run("answer", answer)
    (ours, our_s), (theirs, their_s) = (run("tune", tuner, answer) for tuner in TUNERS)
    detail = f"{ours['right']} in {our_s:.1f} s against {theirs['right']} in {their_s:.1f} s"
    is_sooner = ours["right"] == theirs["right"] and our_s < their_s
    yield judge(f"{name}, sooner", is_sooner, f"{detail}: {their_s / our_s:.2f} times")
    (our_ms, their_ms), _ = run("retime", json.dumps(ours["best"]), json.dumps(theirs["best"]))
    detail = f"{our_ms:.5g} against {their_ms:.5g} ms"
    yield judge(f"{name}, the winner", our_ms <= (1 + TOLERANCE) * their_ms, detail)
    yield compare(f"{name}, its time and CuPy's", ours["time_ms"], our_ms, "ms", TOLERANCE)


def list_cases(machine):
    return [(name, partial(check_workload, name)) for name in ("convolution", "pnpoly")]

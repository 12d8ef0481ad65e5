"""The OpenCL and Vulkan back ends, each on the first GPU that has a driver for it."""

import shutil
from functools import partial

from report import judge
from trial import CASES, EXAMPLES, Skip

# For each MODE of faults.cl and faults.comp: how it must end.
COMMON_ENDINGS = {0: "correct", 1: "runtime", 3: "compile", 10: "correct", 11: "correct"}
COMMON_ENDINGS.update(dict.fromkeys([4, 5, 6, 7, 9], "correctness"))
ENDINGS = {
    "opencl": {**COMMON_ENDINGS, 2: "timeout", 8: "compile constraints"},
    # An endless loop may lose the device.
    "vulkan": {**COMMON_ENDINGS, 2: "runtime timeout", 8: "constraints", 12: "correctness"},
}


def tune(backend, trial, project, *options):
    gpu = trial.machine.gpus.get(backend)
    if not gpu:
        raise Skip(f"no GPU has a driver for {backend}")
    if backend == "vulkan" and not shutil.which("glslc"):
        raise Skip("there is no glslc")
    return trial.tune(trial.copy(project), *options, device=gpu["id"])


def check_example(backend, project, trial):
    budget = trial.machine.options.budget
    results = tune(backend, trial, project, "--strategy", "random", "--budget", budget).results
    wrong = [result for result in results if result["invalidity"] != "correct"]
    detail = wrong[0].get("message", "") if wrong else f"{len(results)} right"
    yield judge(project.parent.name, bool(results) and not wrong, detail)


def check_faults(backend, trial):
    options = "--strategy", "exhaustive", "--timeout", 3
    results = tune(backend, trial, CASES / f"faults-{backend}.json", *options).results
    by_mode = {result["configuration"]["MODE"]: result for result in results}
    for mode, allowed in sorted(ENDINGS[backend].items()):
        result = by_mode.get(mode, {"invalidity": "missing"})
        detail = f"{result['invalidity']} {result.get('message', '')}"
        yield judge(f"fault {mode}", result["invalidity"] in allowed.split(), detail)


def list_cases(backend, machine):
    projects = sorted(EXAMPLES.glob(f"*-{backend}/*.json"))
    examples = [(each.parent.name, partial(check_example, backend, each)) for each in projects]
    return [*examples, ("faults", partial(check_faults, backend))]

"""A file of each device's and size's best configurations, and a header that selects among them."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kdyno._project.sources import get_kernel_string
from kdyno._project.space import make_plain
from kdyno.util import NpEncoder, Result, get_best_config, get_objective_defaults, is_unchecked

PathName = str | os.PathLike[str]
VERSION = "1.0"


def _name_device(name: str) -> str:
    return re.sub(r"[^0-9a-zA-Z]+", "_", name.strip())


def _name_size(problem_size: Any) -> str:
    return "x".join(map(str, np.ravel(problem_size)))


class TuneResults:
    """A file that store_results wrote."""

    def __init__(self, results_filename: PathName) -> None:
        self.meta = json.loads(Path(results_filename).read_text())
        if not isinstance(self.meta, dict) or self.meta.get("version_number") != VERSION:
            raise ValueError(f"{results_filename} is no file of store_results")
        self.data: list[dict[str, Any]] = self.meta.pop("data")
        self.objective: str = self.meta["objective"]
        self.objective_higher_is_better = self.meta.get("objective_higher_is_better", False)

    def get_best_config(self, gpu_name: str = "default", problem_size: Any = None) -> Result:
        """For an unknown device or size, the configuration that is most often among the best."""
        records = [r for r in self.data if r["device_name"] == _name_device(gpu_name)]
        exact = [r for r in records if r["problem_size"] == _name_size(problem_size)]
        costs = defaultdict(list)
        sign = -1 if self.objective_higher_is_better else 1
        for record in exact or records or self.data:
            costs[tuple(record["tunable_parameters"].items())].append(sign * record[self.objective])
        return dict(min(costs, key=lambda items: (-len(costs[items]), sum(costs[items]))))


def store_results(
    results_filename: PathName,
    kernel_name: str,
    kernel_string: Any,
    tune_params: Mapping[str, Any],
    problem_size: Any,
    results: Iterable[Result],
    env: Mapping[str, Any],
    top: float = 3,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
) -> None:
    """Keeps those within `top` per cent of the winner, in place of this device's and size's."""
    objective, maximises = get_objective_defaults(objective, objective_higher_is_better)
    meta: dict[str, Any] = {
        "version_number": VERSION,
        "kernel_name": kernel_name,
        "objective": objective,
        "objective_higher_is_better": maximises,
        "tunable_parameters": list(tune_params),
    }
    if kernel_string and isinstance(kernel_string, str):
        meta["kernel_string"] = get_kernel_string(kernel_string)
    place = {
        "device_name": _name_device(env["device_name"]),
        "problem_size": _name_size(problem_size),
    }
    data = []
    if os.path.exists(results_filename):
        earlier = TuneResults(results_filename)
        for key in ("kernel_name", "objective", "tunable_parameters"):
            if set(np.ravel(earlier.meta[key])) != set(np.ravel(meta[key])):
                raise ValueError(f"{results_filename} holds results for a different {key}")
        data = [record for record in earlier.data if record | place != record]
    working = [result for result in results if "__error__" not in result]
    winner = get_best_config(working, objective, maximises)
    # For an unknown device or size, any that is stored may be chosen.
    working = [result for result in working if is_unchecked(result) == is_unchecked(winner)]
    best, sign = winner[objective], -1 if maximises else 1
    data += [
        place
        | {"tunable_parameters": {name: make_plain(result[name]) for name in tune_params}}
        | {objective: result[objective]}
        for result in [winner, *(other for other in working if other is not winner)]
        # Readers take the first best value. One that seems to beat the finals' winner was lucky.
        if 0 <= sign * (result[objective] - best) <= abs(best) * top / 100
    ]
    Path(results_filename).write_text(json.dumps(meta | {"data": data}, cls=NpEncoder, indent=1))


def create_device_targets(
    header_filename: PathName,
    results_filename: PathName,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
) -> None:
    """Writes a header that defines the best configuration for TARGET_<the device's name>."""
    stored = TuneResults(results_filename)
    is_turned = objective_higher_is_better not in (None, stored.objective_higher_is_better)
    if objective not in (None, stored.objective) or is_turned:
        raise ValueError(f"{results_filename} holds results for a different objective")

    def define(device: str) -> list[str]:
        best = stored.get_best_config(device).items()
        return [f"#define {name} {int(v) if isinstance(v, bool) else v}" for name, v in best]

    lines = ["#pragma once", "#ifdef kernel_tuner", "/* The tuner defines the parameters. */"]
    for device in dict.fromkeys(record["device_name"] for record in stored.data):
        lines += [f"#elif defined(TARGET_{device})", *define(device)]
    lines += ["#else", *define("default"), "#endif", ""]
    Path(header_filename).write_text("\n".join(lines))

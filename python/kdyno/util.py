"""Helpers for tune_kernel's results, under the names that Kernel Tuner's scripts use."""

import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from kdyno._project.expressions import evaluate, substitute
from kdyno._project.sources import get_kernel_string as get_kernel_string

Result = dict[str, Any]

default_block_size_names = ["block_size_x", "block_size_y", "block_size_z"]
objective_default_map = dict.fromkeys(("time", "energy", "cost", "loss"), False) | dict.fromkeys(
    ("fitness", "GB/s", "TB/s", *(f"{p}FLOP{u}" for p in "GT" for u in ("/s", "S/W", "/J"))), True
)


class ErrorConfig(str):
    """The "__error__" of a result. It prints as its class's name, and `reason` says what failed."""

    reason: str
    status: str  # T4's invalidity, where it is known

    def __new__(cls, reason: str = "", status: str = "") -> "ErrorConfig":
        error = super().__new__(cls, cls.__name__)
        error.reason, error.status = reason, status
        return error

    def __repr__(self) -> str:
        return type(self).__name__


class InvalidConfig(ErrorConfig):
    """It is beyond the device's limits."""


class CompilationFailedConfig(ErrorConfig):
    """It did not compile."""


class RuntimeFailedConfig(ErrorConfig):
    """It crashed, hung or gave wrong outputs."""


class Winner(Result):
    """The result that won the finals, by an objective and its direction, among these rivals."""

    def __init__(
        self, result: Any = (), goal: tuple[str, bool] = ("", False), rivals: Iterable[Result] = ()
    ) -> None:
        super().__init__(result)
        self.goal = goal
        self.beaten = {_get_cost(rival, *goal) for rival in rivals}


class NpEncoder(json.JSONEncoder):
    """Takes NumPy's numbers and arrays too."""

    def default(self, o: Any) -> Any:
        return o.tolist() if isinstance(o, np.generic | np.ndarray) else super().default(o)


def is_unchecked(result: Mapping[str, Any]) -> bool:
    """The script gave no answer, and its outputs differ from the first configuration's."""
    return result.get("checked") is False


def _get_cost(result: Mapping[str, Any], objective: str, higher_is_better: bool) -> float:
    value = None if "__error__" in result else result[objective]
    if not isinstance(value, Real) or math.isnan(value):
        return sys.float_info.max
    return -float(value) if higher_is_better else float(value)


def _prefer_checked(results: list[Result]) -> list[Result]:
    return [r for r in results if "__error__" not in r and not is_unchecked(r)] or results


def get_best_config(
    results: Iterable[Result], objective: str, objective_higher_is_better: bool = False
) -> Result:
    """Among one tuning's results and by its objective, that is the winner of the finals."""
    results = list(results)
    goal = objective, objective_higher_is_better
    costs = {_get_cost(result, *goal) for result in results}
    for result in results:
        if isinstance(result, Winner) and result.goal == goal and costs <= result.beaten:
            return result
    return min(_prefer_checked(results), key=lambda result: _get_cost(result, *goal))


def get_pareto_results(
    results: Iterable[Result],
    objectives: Sequence[str],
    objective_higher_is_better: Sequence[bool],
    mark_optima: bool = True,
) -> list[Result]:
    """Those that no other beats in one objective without losing in another."""
    working = _prefer_checked([result for result in results if "__error__" not in result])
    goals = list(zip(objectives, objective_higher_is_better, strict=True))
    costs = np.array([[_get_cost(result, *goal) for goal in goals] for result in working])
    front = [
        result
        for result, own in zip(working, costs, strict=True)
        if not ((costs <= own).all(axis=1) & (costs < own).any(axis=1)).any()
    ]
    for result in front if mark_optima else []:
        result["optimal"] = True
    return front


def get_objective_defaults(
    objective: str | None, objective_higher_is_better: bool | None
) -> tuple[str, bool]:
    objective = objective or "time"
    if objective_higher_is_better is not None:
        return objective, bool(objective_higher_is_better)
    if objective not in objective_default_map:
        raise ValueError(f"The objective {objective} needs objective_higher_is_better")
    return objective, objective_default_map[objective]


def get_config_string(
    params: Mapping[str, Any],
    keys: Iterable[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    """Such as "block_size_x=64, time=0.125ms"."""
    wanted = set(keys or params)
    return ", ".join(
        f"{name}={format(value, '.3f') if isinstance(value, float) else str(value)}"
        + ("" if isinstance(value, ErrorConfig) else (units or {}).get(name, ""))
        for name, value in params.items()
        if name in wanted
    )


def get_instance_string(params: Mapping[str, Any]) -> str:
    return "_".join(map(str, params.values()))


def replace_param_occurrences(string: str, params: Mapping[str, Any]) -> str:
    return substitute(string, params)


def process_metrics(params: Result, metrics: Mapping[str, Any] | None) -> Result:
    """Adds each metric to a result in turn, so a later one can use an earlier."""
    for name, metric in (metrics or {}).items():
        if not callable(metric) and not isinstance(metric, str):
            raise ValueError(f"metrics[{name!r}] must be a string or a function")
        params[name] = metric(params) if callable(metric) else evaluate(metric, params)
    return params


def read_file(filename: str | os.PathLike[str]) -> str:
    return Path(filename).read_text("utf-8")


def write_file(filename: str | os.PathLike[str], string: str) -> None:
    Path(filename).write_text(string, "utf-8")


def _parse_cache(text: str) -> Any:
    """One that is being written lacks its last braces, and a crash may have cut its last line."""
    whole_lines = text.rpartition("\n")[0]
    for candidate in (text, *(f"{part.rstrip().rstrip(',')}}}}}" for part in (text, whole_lines))):
        try:
            return json.loads(candidate)
        except json.JSONDecodeError:
            continue
    return None


def read_cache(cachefile: str | os.PathLike[str], open_cache: bool = False) -> dict[str, Any]:
    """Never changes the file. `open_cache` is Kernel Tuner's, and only matters to its writers."""
    cache = _parse_cache(Path(cachefile).read_text("utf-8", "replace"))
    entries = cache.get("cache") if isinstance(cache, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise ValueError(f"{cachefile} is no cache of Kernel Tuner's, or is damaged")
    classes: list[type[ErrorConfig]] = [ErrorConfig, *ErrorConfig.__subclasses__()]
    kinds = {kind.__name__: kind for kind in classes}
    for entry in entries.values():
        # Older versions put the marker in place of the time.
        markers = [kinds[v] for v in entry.values() if isinstance(v, str) and v in kinds]
        if markers or "__error__" in entry:
            entry["__error__"] = (markers[0] if markers else RuntimeFailedConfig)()
    return dict(cache)

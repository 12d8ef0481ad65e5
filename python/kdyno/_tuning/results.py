"""The engine's events, as Kernel Tuner's results."""

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

import numpy as np

from kdyno._engine.program import Event
from kdyno._project.space import Configuration, Space, make_plain
from kdyno._tuning.goal import Goal
from kdyno.observers.observer import EngineObserver, OutputObserver
from kdyno.util import (
    CompilationFailedConfig,
    InvalidConfig,
    Result,
    RuntimeFailedConfig,
    is_unchecked,
    process_metrics,
)

ERRORS = {"constraints": InvalidConfig, "compile": CompilationFailedConfig}
AGREEING_FACTOR = 1.3  # as the engine's, for stored times
COSTS = ("compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time")


def merge_finals(searched: Event, finals: Event) -> Event:
    """A finalist has the time of the finals, and as many samples as before: an even spread."""
    wanted = len(searched["samples_ms"])
    samples = finals["samples_ms"] + searched["samples_ms"][len(finals["samples_ms"]) :]
    ranks = (np.arange(wanted) + 0.5) * len(samples) / wanted
    kept = np.sort(np.argsort(samples)[ranks.astype(int)])
    return searched | {
        "time_ms": finals["time_ms"],
        "samples_ms": [samples[position] for position in kept],
        "figures": searched["figures"] | finals["figures"],
        "power_trace": finals["power_trace"] or searched["power_trace"],
    }


def make_result(
    configuration: Configuration, event: Event, goal: Goal, observed: Mapping[str, Any]
) -> Result:
    result = dict(configuration)
    is_correct = event["status"] == "correct"
    if is_correct:
        result |= {"time": event["time_ms"], "times": event["samples_ms"]}
        for observer in goal.observers:
            if isinstance(observer, EngineObserver):
                result |= observer.read(event)
            elif not isinstance(observer, OutputObserver):
                observer.register_configuration(dict(configuration))
                result |= observer.get_results()
        result |= observed
    else:
        kind = ERRORS.get(event["status"], RuntimeFailedConfig)
        result["__error__"] = kind(event["message"], event["status"])
    # The engine does not time its checks, its search or itself for each configuration.
    result |= dict.fromkeys(COSTS, 0)
    result |= {"compile_time": event["compile_ms"] or 0, "benchmark_time": sum(event["samples_ms"])}
    if is_correct:
        process_metrics(result, goal.metrics)
    result["timestamp"] = str(datetime.now(timezone.utc))
    return result


def make_unchecked_result(configuration: Configuration, event: Event, goal: Goal) -> Result:
    """Of an event whose outputs differ from the first configuration's."""
    timed = event | {"status": "correct", "time_ms": float(np.median(event["samples_ms"]))}
    return make_result(configuration, timed, goal, {"checked": False})


def confirms(event: Event, known: Result) -> bool:
    """Whether a new measurement leaves a cache's entry standing."""
    if event["status"] != "correct" or "__error__" in known or is_unchecked(known):
        return False
    return bool(
        1 / AGREEING_FACTOR <= known.get("time", np.nan) / event["time_ms"] <= AGREEING_FACTOR
    )


def revive(configuration: Configuration, entry: Result, goal: Goal, is_free: bool) -> Result:
    """A cache's entry, with the script's present metrics. A free one has cost this run nothing."""
    result = configuration | entry | configuration
    result |= {cost: 0 for cost in COSTS if is_free or cost not in result}
    return result if "__error__" in result else process_metrics(result, goal.metrics)


def make_recording(space: Space, results: Mapping[str, Result], goal: Goal) -> dict[str, Any]:
    """A cache with just what the engine needs to search these results."""
    entries = {}
    for position, result in enumerate(results.values()):
        entry: dict[str, Any] = {name: make_plain(result[name]) for name in space.values}
        if "__error__" in result:
            entry["__error__"] = str(result["__error__"])
        elif is_unchecked(result):
            entry["__error__"] = str(RuntimeFailedConfig())
        else:
            entry |= {"time": float(result.get("time", np.nan))} | goal.score(result)
            entry["times"] = [float(sample) for sample in result.get("times", [])]
        entry["compile_time"] = result["compile_time"] + result["verification_time"]
        entry["benchmark_time"] = result["benchmark_time"]
        entries[str(position)] = entry
    return {
        "tune_params_keys": list(space.values),
        "tune_params": {name: list(values) for name, values in space.values.items()},
        "cache": entries,
    }

"""Writes results and metadata in the T4 format."""

import json
import os
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import kdyno
from kdyno._engine.program import list_devices
from kdyno.util import (
    CompilationFailedConfig,
    ErrorConfig,
    InvalidConfig,
    NpEncoder,
    Result,
    is_unchecked,
)

SCHEMA_VERSION = "1.0.0"
TIMES = {
    "compilation": "compile_time",
    "benchmark": "benchmark_time",
    "framework": "framework_time",
    "search_algorithm": "strategy_time",
    "validation": "verification_time",
}
INVALIDITIES = {InvalidConfig.__name__: "constraints", CompilationFailedConfig.__name__: "compile"}


def get_configuration_validity(error: Any) -> str:
    if not isinstance(error, ErrorConfig):
        return "correct"
    return error.status or INVALIDITIES.get(error, "runtime")


def _describe(result: Result, names: Iterable[str], objectives: list[str]) -> dict[str, Any]:
    apart = {*names, *TIMES.values(), "timestamp", "times", "__error__"}
    invalidity = get_configuration_validity(result.get("__error__"))
    return ({"timestamp": result["timestamp"]} if "timestamp" in result else {}) | {
        "configuration": {name: result[name] for name in names if name in result},
        "times": {own: result.get(key, 0) for own, key in TIMES.items()}
        | {"runtimes": result.get("times", [])},
        "invalidity": invalidity,
        "correctness": int(invalidity == "correct" and not is_unchecked(result)),
        "measurements": [
            {"name": name, "value": value, "unit": "ms" if name.startswith("time") else ""}
            for name, value in result.items()
            if name not in apart
        ],
        "objectives": objectives,
    }


def get_t4_results(
    results: Iterable[Result], tune_params: Mapping[str, Any], objective: str | list[str] = "time"
) -> dict[str, Any]:
    objectives = [objective] if isinstance(objective, str) else list(objective)
    return {
        "results": [_describe(result, tune_params, objectives) for result in results],
        "schema_version": SCHEMA_VERSION,
        "metadata": {"timeunit": "milliseconds"},
    }


def get_t4_metadata() -> dict[str, Any]:
    """The hardware is what `kdyno devices` lists."""
    requirements = [f"kernel-dyno=={kdyno.__version__}", f"numpy=={np.__version__}"]
    metadata = {
        "operating_system": platform.system(),
        "hardware": {"hardware_description": list_devices()["devices"]},
        "environment": {"device_query": {}, "requirements": requirements},
    }
    return {"metadata": metadata, "schema_version": SCHEMA_VERSION}


def _store(name: str | os.PathLike[str], document: Any, indent: int | None) -> None:
    path = Path(os.fspath(name).removesuffix(".json") + ".json")
    text = json.dumps(document, cls=NpEncoder, indent=indent)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def store_output_file(
    output_filename: str | os.PathLike[str],
    results: Iterable[Result],
    tune_params: Mapping[str, Any],
    objective: str | list[str] = "time",
) -> None:
    _store(output_filename, get_t4_results(results, tune_params, objective), None)


def store_metadata_file(metadata_filename: str | os.PathLike[str]) -> None:
    _store(metadata_filename, get_t4_metadata(), 2)

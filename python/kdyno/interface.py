"""Kernel Tuner's entry points, and the two that lead from a script to a project."""

import inspect
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from kdyno._engine.program import Process, locate
from kdyno._project.checks import Checks, check_nothing
from kdyno._project.folder import Folder
from kdyno._project.frameworks import add_autotuned
from kdyno._project.problem import Problem
from kdyno._project.project import Project
from kdyno._project.space import Space
from kdyno._tuning.goal import Goal, make_observers, read_objectives
from kdyno._tuning.report import explain
from kdyno._tuning.search import read_search
from kdyno._tuning.tuning import Tuning, temporary_folder
from kdyno.util import Result, read_cache

PathName = str | os.PathLike[str]

# run_kernel's kernels are often plain ones that give an answer, and slow.
RUN_TIMEOUT_S = 600


def _make_problem(given: Mapping[str, Any], tune_params: Mapping[str, Iterable[Any]]) -> Problem:
    if given["log"]:
        name = f"{given['kernel_name']}{datetime.now():%Y%m%d-%H:%M:%S}.log"
        logging.basicConfig(filename=name, level=given["log"])
    shared = {field.name: given[field.name] for field in fields(Problem) if field.name in given}
    return Problem(space=Space(add_autotuned(given["kernel_source"], tune_params)), **shared)


def _make_tuning(given: Mapping[str, Any]) -> Tuning:
    """From all of tune_kernel's arguments."""
    problem = _make_problem(given, given["tune_params"])
    if not isinstance(given["metrics"] or {}, Mapping):
        raise ValueError("metrics must be a dictionary of strings or functions")
    where = {name: given[name] for name in ("device", "platform", "compiler", "lang")}
    goal = Goal(
        read_objectives(
            given["objective"], given["objective_higher_is_better"], given["objectives"]
        ),
        given["metrics"] or {},
        make_observers(given["observers"], **where),
    )
    sets_device = any(name.startswith("nvml_") for name in problem.space.values)
    if sets_device and not goal.nvml and not given["simulation_mode"]:
        raise ValueError("Tunable parameters that start with nvml_ need an NVMLObserver")
    if given["parallel"] and given["simulation_mode"]:
        raise ValueError("parallel and simulation_mode cannot be used together")
    if given["iterations"] is not None and not given["iterations"] >= 1:
        raise ValueError("iterations must be at least 1, or None to sample adaptively")
    parallel = given["parallel"]
    answer = given["answer"] if given["answer"] is None or len(given["answer"]) else None
    return Tuning(
        problem,
        Checks(answer, given["atol"], given["verify"], goal.output_observers),
        goal,
        read_search(given["strategy"], given["strategy_options"], given["seed"], problem.space),
        given["iterations"],
        given["cache"],
        bool(given["simulation_mode"]),
        bool(os.environ.get("KERNEL_TUNER_PARALLEL")) if parallel is None else parallel,
        given["quiet"],
        given["verbose"],
    )


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Any = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | None = None,
    iterations: int | None = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: Any = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: PathName | None = None,
    metrics: Mapping[str, Any] | None = None,
    simulation_mode: bool | None = None,
    parallel: bool | int | None = None,
    observers: Iterable[Any] | None = None,
    objective: str | Sequence[str] | None = None,
    objective_higher_is_better: bool | Sequence[bool] | None = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
    *,
    timeout: float | None = None,
) -> tuple[list[Result], dict[str, Any]]:
    """Compiles, checks and times a kernel's configurations, as Kernel Tuner's function does.

    Gives a dictionary for each configuration, and one for the run, whose "best_config" is the
    winner of the finals. A configuration that failed has "__error__" and no "time".
    `timeout` is the longest that a launch may take, by default 10 seconds.
    """
    return _make_tuning(locals()).run()


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | None = None,
    *,
    timeout: float = RUN_TIMEOUT_S,
) -> list[Any]:
    """Gives the arguments as one launch leaves them. `params` may be a result of tuning."""
    given = dict(locals())
    if "times" in params and "timestamp" in params:
        params = dict(list(params.items())[: list(params).index("time")])
    problem = _make_problem(given, {name: [value] for name, value in params.items()})
    with temporary_folder() as folder:
        project = Project(problem, folder)
        check_nothing(project)
        project.kernel.pop("Timing", None)
        project.kernel["Iterations"] = 1
        saved = folder.path / "after"
        with Process(["run", project.write(), "--json", "--save", saved]) as process:
            events = list(process.read(folder.relay))
            failure = process.wait()
        for event in events:
            if not quiet:
                print(f"Using: {event['device']}")
            print(event["output"], end="")
            if event["status"] != "correct":
                raise RuntimeError(f"{explain(event)}\n{event.get('compile_log', '')}".strip())
        if failure:
            raise failure
        return [argument.load(saved, dict(params)) for argument in project.arguments]


def tune_cache(
    cache_path: PathName, restrictions: Any = None, **options: Any
) -> tuple[list[Result], dict[str, Any]]:
    """Searches the configurations that worked in a cache, with no device."""
    cache = read_cache(cache_path)
    entries = [entry for entry in cache["cache"].values() if "__error__" not in entry]
    names = cache["tune_params_keys"]
    inferred = {
        "kernel_name": cache["kernel_name"],
        "kernel_source": "",
        "problem_size": cache.get("problem_size"),
        "arguments": [],
        "tune_params": cache.get("tune_params") or {n: [e[n] for e in entries] for n in names},
    }
    tuning = _bind(
        **inferred | options, restrictions=restrictions, cache=cache_path, simulation_mode=True
    )
    tuning.skips_uncached = True
    return tuning.run()


def _bind(*arguments: Any, **options: Any) -> Tuning:
    bound = inspect.signature(tune_kernel).bind(*arguments, **options)
    bound.apply_defaults()
    return _make_tuning(bound.arguments)


def _make_lasting_project(tuning: Tuning, folder: Folder) -> Path:
    unsaved = {
        "cache": tuning.cache,
        "simulation_mode": tuning.simulation_mode,
        "popsize": tuning.search.population,
    }
    for name, value in unsaved.items():
        if value:
            raise NotImplementedError(f"{name} has no place in a project, so leave it out")
    goal = tuning.goal.describe(tuning.problem.space)
    project, _ = tuning.make_project(folder)
    project.sections |= goal
    return project.write()


def save_project(folder: PathName, /, *arguments: Any, **options: Any) -> Path:
    """Saves what tune_kernel would tune with the same arguments, and gives the project's file.

    `folder` must be new or empty.
    """
    path = Path(folder)
    if path.exists() and any(path.iterdir()):
        raise FileExistsError(f"{path} is not empty, and a project needs a folder of its own")
    existed = path.exists()
    try:
        return _make_lasting_project(_bind(*arguments, **options), Folder(path, None))
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        if existed:
            path.mkdir(exist_ok=True)
        raise


def open_in_window(*arguments: Any, folder: PathName | None = None, **options: Any) -> None:
    """Tunes in the window what tune_kernel would, and returns once that is closed.

    The project and its results are kept only if `folder` is given.
    """
    locate("kernel-dyno")
    with temporary_folder() as temporary:
        if folder:
            project = save_project(folder, *arguments, **options)
        else:
            project = _make_lasting_project(_bind(*arguments, **options), temporary)
        with Process(["--tune", project], "kernel-dyno") as window:
            for _ in window.read_lines(temporary.relay):
                pass
            if failure := window.wait():
                raise failure

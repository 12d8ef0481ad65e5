"""The steps of tune_kernel."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kdyno._engine.program import Event, list_configurations, list_devices
from kdyno._engine.progress import Console
from kdyno._engine.relay import Relay
from kdyno._engine.temporary import temporary_home
from kdyno._project.checks import Checks
from kdyno._project.expressions import make_conditions
from kdyno._project.folder import Folder
from kdyno._project.launch import make_block_limit
from kdyno._project.problem import Problem
from kdyno._project.project import Project
from kdyno._tuning.cache import Cache
from kdyno._tuning.goal import Goal
from kdyno._tuning.report import conclude
from kdyno._tuning.results import make_recording, revive
from kdyno._tuning.search import Search
from kdyno._tuning.session import Session
from kdyno.observers.observer import EngineObserver
from kdyno.util import Result

# Of every CUDA device. Kernel Tuner holds host code to it too.
USUAL_MAX_THREADS = 1024


@contextmanager
def temporary_folder() -> Iterator[Folder]:
    with temporary_home() as home, closing(Relay(home)) as relay:
        yield Folder(home / "project", relay)


@dataclass
class Tuning:
    problem: Problem
    checks: Checks
    goal: Goal
    search: Search
    iterations: int | None
    cache: str | os.PathLike[str] | None
    simulation_mode: bool
    parallel: bool | int | None
    quiet: bool
    verbose: bool
    skips_uncached: bool = False  # in a simulation, and the cache's failures too

    def make_project(self, folder: Folder) -> tuple[Project, list[Event]]:
        """With the devices to tune on, where they had to be looked up."""
        project = Project(self.problem, folder)
        backend = project.program.backend
        needs_devices = backend == "opencl" or self.cache or self.parallel or self.goal.nvml
        devices = self._find_devices(project) if needs_devices else []
        if project.program.has_blocks:
            limit = min((device["max_threads"] for device in devices), default=0)
            project.conditions += make_block_limit(self.problem, limit or USUAL_MAX_THREADS)
        for observer in self.goal.observers:
            if isinstance(observer, EngineObserver):
                observer.require(backend, devices)
        if self.iterations is not None:
            project.kernel["Iterations"] = int(self.iterations)
        if self.goal.nvml:
            project.kernel["Power"] = {"Measure": "all"}
        project.defaults = self.search.start
        project.sections |= self.search.describe()
        self.checks.add_to(project)
        return project, devices

    def _find_devices(self, project: Project) -> list[Event]:
        wanted, inventory = project.kernel["Device"]["Id"], list_devices()
        devices = [device for device in inventory["devices"] if device["id"] == wanted]
        if not devices:
            listed = ", ".join(f"{d['id']} ({d['name']})" for d in inventory["devices"])
            problems = [f"There is no device {wanted}. These are: {listed}", *inventory["problems"]]
            raise RuntimeError("\n".join(problems))
        if self.parallel:
            kind = devices[0]["backend"], devices[0]["name"], devices[0]["driver"]
            alike = [
                d for d in inventory["devices"] if (d["backend"], d["name"], d["driver"]) == kind
            ]
            devices += [device for device in alike if device["id"] != wanted]
        return devices if self.parallel is True else devices[: self.parallel or 1]

    def run(self) -> tuple[list[Result], dict[str, Any]]:
        began = time.perf_counter()
        session = Session(self.problem.space, self.goal, Console(self.quiet), self.verbose)
        session.observed = self.checks.observed
        cache = Cache(self.cache, self.problem) if self.cache else None
        try:
            with temporary_folder() as folder:
                step = self._simulate if self.simulation_mode else self._measure
                failure = step(session, cache, folder)
            results, env = conclude(session, failure, cache)
        finally:
            if cache:
                cache.close()
        env |= {"iterations": self.iterations, "compiler_options": self.problem.compiler_options}
        spent_ms = sum(env[key] for key in env if key.startswith("total_"))
        env["overhead_time"] = 1000 * (time.perf_counter() - began)
        if self.simulation_mode:
            env |= {"simulation": True, "simulated_time": spent_ms}
        else:
            # Compilers work side by side, so their times can add up to more than the whole.
            env["overhead_time"] = max(env["overhead_time"] - spent_ms, 0)
        return results, env

    def _replay(self, session: Session, folder: Folder, cache: Cache) -> Exception | None:
        if self.search.start and self.simulation_mode:
            raise NotImplementedError("strategy_options: x0 cannot apply in simulation_mode")
        recording = make_recording(self.problem.space, session.known, self.goal)
        recording["device_name"] = cache.header.get("device_name", "")
        session.is_replay, session.prints_known = True, self.simulation_mode
        path = folder.write_json("cached.json", recording)
        return session.run(["--replay", path, *self.search.list_replay_options()], None)

    def _simulate(self, session: Session, cache: Cache | None, folder: Folder) -> Exception | None:
        if not cache or not cache.exists:
            raise ValueError(f"simulation_mode needs a cache file that exists, not {self.cache!r}")
        space = self.problem.space
        session.console.say(f"Simulating: {cache.header.get('device_name', '')}")
        limits = [compile(t, "", "eval") for t in make_block_limit(self.problem, USUAL_MAX_THREADS)]
        for plain in list_configurations(space, make_conditions(self.problem.restrictions, space)):
            key = space.make_key(configuration := space.restore(plain))
            if self.skips_uncached and "__error__" in cache.entries.get(key, ["__error__"]):
                continue
            if key in cache.entries:
                session.known[key] = revive(configuration, cache.entries[key], self.goal, False)
            elif all(eval(limit, dict(plain)) for limit in limits):
                raise ValueError(
                    f"{configuration} is not in the cache, and simulation_mode needs every valid "
                    "configuration there. tune_cache() searches those that are."
                )
        if not session.known:
            raise ValueError("restrictions leave no configuration of the cache")
        return self._replay(session, folder, cache)

    def _consult(self, session: Session, cache: Cache, project: Project) -> bool:
        """Takes the cache's results for known, and says whether they are all that there are."""
        space = self.problem.space
        by_text = {n: {str(v): v for v in values.values()} for n, values in space.values.items()}
        for entry in cache.entries.values():
            if all(str(entry.get(name)) in by_text[name] for name in by_text):
                configuration = {name: by_text[name][str(entry[name])] for name in by_text}
                key = space.make_key(configuration)
                session.known[key] = revive(configuration, entry, self.goal, True)
        valid = {}
        for plain in list_configurations(space, project.conditions) if session.known else []:
            key = space.make_key(space.restore(plain))
            if key not in session.known:
                return False
            valid[key] = session.known[key]
        session.known = valid
        return bool(valid)

    def _measure(self, session: Session, cache: Cache | None, folder: Folder) -> Exception | None:
        project, devices = self.make_project(folder)
        if cache:
            # Kernel Tuner names a host by its architecture, if at all.
            others = [platform.processor()] if project.program.backend == "host" else []
            names, objectives = [devices[0]["name"], *others], list(self.goal.objectives)
            cache.prepare(names, objectives, project.digest, self.checks.summarise())
            if self._consult(session, cache, project) and cache.is_vouched_for():
                session.started = {"device": devices[0], "toolchain": ""}
                session.console.say(f"Using: {devices[0]['name']}")
                return self._replay(session, folder, cache)
            session.cache = cache
        options = [f"--ask={figure}" for figure in self.goal.name_figures().values()]
        options += ["--allow-device-settings"] if self.goal.nvml else ["--power=none"]
        if self.goal.nvml and self.goal.name_figures():
            # The objective may read the power, which the finals then have to measure too.
            project.sections["Objective"] = {"Bound": "power_w > 0"}
        options += ["--fresh", *self.search.list_options()]
        if len(devices) > 1:
            options.append("--device=" + ",".join(device["id"] for device in devices))
        if self.checks.are_implied:
            options.append("--time-wrong")
        arguments: list[str | Path] = [project.write(), *options]
        if session.known:
            recording = make_recording(self.problem.space, session.known, self.goal)
            arguments += ["--adopt", folder.write_json("known results.json", recording)]
        failure = session.run(arguments, folder.relay)
        if self.checks.are_implied:
            session.pardon_differences()
        return failure

"""Follows the engine's run for one call, and gathers their results."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kdyno._engine.program import Event, Process, drop_project_name
from kdyno._engine.progress import Console
from kdyno._engine.relay import Relay
from kdyno._project.space import Configuration, Space, make_plain
from kdyno._tuning.agreement import differs, may_differ_by_right
from kdyno._tuning.cache import Cache
from kdyno._tuning.goal import Goal
from kdyno._tuning.results import confirms, make_result, make_unchecked_result, merge_finals
from kdyno.util import Result, get_config_string, is_unchecked

logger = logging.getLogger("kdyno")


class Session:
    def __init__(self, space: Space, goal: Goal, console: Console, is_verbose: bool) -> None:
        self.space = space
        self.goal = goal
        self.console = console
        self.is_verbose = is_verbose
        self.cache: Cache | None = None
        self.observed: dict[str, dict[str, Any]] = {}
        # These four go by a configuration's key. What is known stands in for a measurement.
        self.known: dict[str, Result] = {}
        self.results: dict[str, Result] = {}
        self.failures: dict[str, Event] = {}
        self.pardoned: dict[str, Event] = {}
        self.started: Event | None = None
        self.summary: Event = {}
        self.was_interrupted = False
        self.is_replay = False
        self.prints_known = False
        self._rows: dict[int, Event] = {}
        self._notices: set[str] = set()

    def describe(self, result: Result, *further: str) -> str:
        keys = [*self.space.values, *further, *self.goal.metrics]
        return get_config_string(result, keys, {"time": "ms"})

    def identify(self, event: Event) -> tuple[str, Configuration]:
        configuration = self.space.restore(event["configuration"])
        return self.space.make_key(configuration), configuration

    def _make_result(self, event: Event) -> Result:
        key, configuration = self.identify(event)
        return make_result(configuration, event, self.goal, self.observed.get(key, {}))

    def _on_result(self, event: Event) -> None:
        key, configuration = self.identify(event)
        self._rows[event["row"]] = event
        is_correct = event["status"] == "correct"
        is_measured = not event["reused"] and not self.is_replay
        if is_measured and key in self.known and not confirms(event, self.known[key]):
            del self.known[key]
        if key in self.known:
            self.results[key] = self.known[key]
            if self.prints_known:
                self.console.say(self.describe(self.results[key], "time", "__error__"))
            return
        self.results[key] = result = self._make_result(event)
        if not is_correct:
            self.failures[key] = event
            if self.is_verbose:
                name = get_config_string(configuration)
                self.console.say(f"skipping config {name} reason: {event['message']}")
            return
        if event["output"]:
            self.console.say(event["output"].rstrip("\n"))
        self.console.say(self.describe(result, "time"))
        if self.cache:
            self.cache.add(key, result)

    def _on_finalist(self, event: Event) -> None:
        searched = self._rows[event["row"]]
        key, _ = self.identify(searched)
        if searched["status"] == "correct" and key not in self.known:
            self.results[key] = self._make_result(merge_finals(searched, event))

    def _on_event(self, event: Event, process: Process) -> None:
        kind = event["event"]
        if kind == "progress":
            self.console.show_progress(event)
            return
        logger.debug("%s", event)
        if kind == "started":
            if not self.started and not self.prints_known and event["device"]["name"]:
                self.console.say(f"Using: {event['device']['name']}")
            self.started = event
            self.results, self._rows = {}, {}
        elif kind == "notice" and event["text"] not in self._notices:
            self._notices.add(event["text"])
            self.console.say(f"kdyno: {drop_project_name(event['text'])}", is_notice=True)
        elif kind == "question":
            process.answer(self.goal.score(self._make_result(event)))
        elif kind == "result":
            self._on_result(event)
        elif kind == "finalist":
            self._on_finalist(event)
        elif kind == "summary":
            self.summary = event

    def pardon_differences(self) -> None:
        """Where outputs may differ by right, those that do get times. They still cannot win."""
        doubted = {key: event for key, event in self.failures.items() if differs(event)}
        agreeing, differing = [], []
        for key, result in self.results.items():
            configuration = {name: make_plain(result[name]) for name in self.space.values}
            if key in doubted or is_unchecked(result):
                differing.append(configuration)
            elif "__error__" not in result:
                agreeing.append(configuration)
        if not agreeing or not may_differ_by_right(agreeing, differing):
            return
        for key, event in doubted.items():
            self.results[key] = make_unchecked_result(self.identify(event)[1], event, self.goal)
            self.console.say(self.describe(self.results[key], "time", "checked"))
            self.pardoned[key] = self.failures.pop(key)

    def run(self, arguments: Sequence[str | Path], relay: Relay | None) -> Exception | None:
        """Gives what the engine failed with."""
        command = ["tune", "--events", self.goal.make_option(), *arguments]
        logger.debug("kdyno %s", command)
        with Process(command) as process, process.catching_interrupt():
            try:
                for event in process.read(relay):
                    self._on_event(event, process)
                return process.wait()
            finally:
                self.console.clear()
                self.was_interrupted = process.was_interrupted

"""answer, atol, verify and observers of outputs, as a project's checks."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from kdyno._engine.relay import Reply
from kdyno._project import arrays
from kdyno._project.arguments import Argument, save_array
from kdyno._project.project import Project
from kdyno._project.space import Configuration
from kdyno.accuracy import Tunable
from kdyno.observers.observer import OutputObserver

IMPLIED_CHECK = "the first configuration"
RELATIVE_TOLERANCE = 1e-5  # numpy.allclose's, which Kernel Tuner compares with


def _select(value: Any, configuration: Configuration) -> Any:
    return value.select_for_configuration(configuration) if isinstance(value, Tunable) else value


def _are_close(answers: Sequence[Any], outputs: Sequence[Any], atol: float) -> bool:
    return all(
        np.allclose(np.ravel(answer), np.ravel(output), atol=atol, equal_nan=True)
        for answer, output in zip(answers, outputs, strict=True)
        if answer is not None
    )


def _set_outputs(project: Project, is_output: Callable[[int, Argument], bool]) -> None:
    for position, argument in enumerate(project.arguments):
        if argument.layout:
            other = "ReadOnly" if argument.is_const else "Scratch"
            argument.item["AccessType"] = "ReadWrite" if is_output(position, argument) else other


def check_nothing(project: Project) -> None:
    _set_outputs(project, lambda _, argument: not argument.is_const)
    project.kernel["Check"] = {"Enabled": False}


@dataclass
class Checks:
    answer: Any
    atol: float
    verify: Callable[..., Any] | None
    observers: list[OutputObserver]
    # What the observers made of each configuration, by its key.
    observed: dict[str, dict[str, Any]] = field(default_factory=dict)
    _written: dict[str, set[str]] = field(default_factory=dict)

    @property
    def are_implied(self) -> bool:
        """The script asks for none, so outputs are compared with the first configuration's."""
        return self.answer is None and not self.verify and not self.observers

    def summarise(self) -> str:
        """For a cache. It leaves out the answer's values, which scripts draw anew in each run."""
        if self.are_implied:
            return IMPLIED_CHECK
        answer = self._get_any_answer()
        answered = [
            at for at, item in enumerate([] if answer is None else answer) if item is not None
        ]
        judges = [judge for judge in (self.verify, *self.observers) if judge]
        names = [getattr(judge, "__name__", type(judge).__name__) for judge in judges]
        return f"answer={answered}, atol={self.atol}, by={names}" if answered or names else ""

    def _get_any_answer(self) -> Any:
        answer = self.answer
        while isinstance(answer, Tunable):
            answer = next(iter(answer.values()))
        return answer

    def add_to(self, project: Project) -> None:
        answer = self._get_any_answer()
        if answer is not None and len(answer) != len(project.arguments):
            raise TypeError(
                f"answer has {len(answer)} items, but arguments has {len(project.arguments)}"
            )
        _set_outputs(
            project,
            lambda at, given: not given.is_const if answer is None else answer[at] is not None,
        )
        is_tuned = answer is not None and any(
            isinstance(a, Tunable) for a in [self.answer, *answer]
        )
        if not any(a.item.get("AccessType") == "ReadWrite" for a in project.arguments):
            if self.verify or self.observers:
                raise ValueError("verify and observers of outputs need an array with an answer")
            check_nothing(project)
        elif self.verify or self.observers or is_tuned:
            self._add_command(project)
        elif answer is not None:
            self._add_references(project, answer)

    def _add_references(self, project: Project, answers: Sequence[Any]) -> None:
        references = []
        for position, (argument, answer) in enumerate(zip(project.arguments, answers, strict=True)):
            if answer is None:
                continue
            right = arrays.to_host(answer)
            if not argument.layout:
                if not np.array_equal(right, argument.value):
                    raise TypeError(f"answer[{position}] is for a scalar, which cannot change")
                continue
            size = int(np.prod(argument.layout.shape))
            if right.size != size:
                raise ValueError(
                    f"answer[{position}] has {right.size} elements, but its argument has {size}"
                )
            # The engine holds integers to an answer in integers exactly.
            if right.dtype.kind in "iu" and self.atol >= 1:
                right = right.astype(np.float64)
            name = argument.item["Name"]
            file = save_array(argument.layout.flatten(right), f"{name}.answer", project.folder)
            references.append({"TargetName": name, "DataSource": file})
        project.kernel["ReferenceArguments"] = references
        project.kernel["Check"] = {
            "AbsoluteTolerance": float(self.atol),
            "RelativeTolerance": RELATIVE_TOLERANCE,
        }

    def _add_command(self, project: Project) -> None:
        if not project.folder.relay:
            name = "verify" if self.verify else "observers" if self.observers else "answer"
            raise NotImplementedError(
                f"{name} runs in the script, so it cannot be saved. Leave it out, and give the "
                "project a Check.Command in its place."
            )
        command = project.folder.relay.offer("check", lambda path, _: self._judge(project, path))
        project.kernel["Check"] = {"Command": command}

    def _is_unwritten(self, key: str, folder: Path, outputs: list[Argument]) -> bool:
        """Whether an output is as it began, which this configuration has changed before. The engine
        tries a check on such outputs, and the script's functions are not to see those."""
        written = set()
        for name in (argument.item["Name"] for argument in outputs):
            before, after = (folder / part / f"{name}.npy" for part in ("before", "after"))
            if before.read_bytes() != after.read_bytes():
                written.add(name)
        return not self._written.setdefault(key, written) <= written

    def _judge(self, project: Project, folder: Path | None) -> Reply:
        assert folder
        space = project.problem.space
        launch = json.loads((folder / "launch.json").read_text())
        configuration = space.restore(launch["configuration"])
        key = space.make_key(configuration)
        judged = [a for a in project.arguments if a.item.get("AccessType") == "ReadWrite"]
        if self._is_unwritten(key, folder, judged):
            return Reply("An output was not written.", 1)
        answers = _select(self.answer, configuration)
        if answers is not None:
            answers = [_select(answer, configuration) for answer in answers]
            answers = [
                a if a is None or arrays.is_tensor(a) else arrays.to_host(a) for a in answers
            ]
        outputs = [
            argument.load(folder / "after", configuration)
            if argument.layout and (answers is None or answers[position] is not None)
            else None
            for position, argument in enumerate(project.arguments)
        ]
        if key not in self.observed:
            self.observed[key] = {}
            for observer in self.observers:
                observer.register_configuration(configuration)
                observer.process_output(answers, outputs)
                self.observed[key] |= observer.get_results()
        verify = self.verify or (None if self.observers else _are_close)
        if not verify:
            return Reply("")
        takes_atol = "atol" in inspect.signature(verify).parameters
        try:
            passes = verify(answers, outputs, **({"atol": self.atol} if takes_atol else {}))
        except AssertionError as error:
            return Reply(f"verify raised {error!r}", 1)
        if passes is None:
            return Reply("verify returned None. It must return True for right outputs.", 1)
        return Reply("") if passes else Reply("verify refused the outputs.", 1)

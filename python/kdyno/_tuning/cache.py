"""Kernel Tuner's cache file."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from kdyno._project.checks import IMPLIED_CHECK
from kdyno._project.problem import Problem
from kdyno._project.space import Configuration
from kdyno._warnings import warn
from kdyno.util import ErrorConfig, NpEncoder, Result, is_unchecked, read_cache


def _dump(value: Any) -> str:
    return json.dumps(value, cls=_Encoder)


class _Encoder(NpEncoder):
    def default(self, o: Any) -> Any:
        try:
            return super().default(o)
        except TypeError:
            return str(o)


def _spell_entry(key: str, entry: Result) -> str:
    marked = {name: str(v) if isinstance(v, ErrorConfig) else v for name, v in entry.items()}
    return f"\n{json.dumps(key)}: {_dump(marked)}"


def _list_errors(entries: dict[str, Result]) -> dict[str, ErrorConfig]:
    return {key: entry["__error__"] for key, entry in entries.items() if "__error__" in entry}


def _differed(entry: Result) -> bool:
    return is_unchecked(entry) or (
        "__error__" in entry and entry["__error__"].status == "correctness"
    )


class Cache:
    """Each entry is appended as it comes, so a killed script loses none."""

    def __init__(self, name: str | os.PathLike[str], problem: Problem) -> None:
        name = os.fspath(name)
        self.path = Path(name if name.endswith(".json") else f"{name}.json").resolve()
        self.exists = self.path.exists() and self.path.stat().st_size > 0
        self.header = read_cache(self.path) if self.exists else {}
        self.entries: dict[str, Result] = self.header.pop("cache", {})
        self._problem = problem
        self._file: TextIO | None = None
        self._digest: Callable[[Configuration], str] | None = None
        self._check = ""
        self._inherited: set[str] = set()  # Kernel Tuner's keys, until the file has been copied
        for key, (status, reason) in self.header.get("failures", {}).items():
            if error := self.entries.get(key, {}).get("__error__"):
                error.status, error.reason = status, reason
        if self.exists:
            self._require("kernel_name", "kernel", problem.kernel_name)
            self._require("tune_params_keys", "list of parameters", list(problem.space.values))
            size, cached = problem.problem_size, self.header.get("problem_size")
            if cached is not None and not callable(size):
                self._require("problem_size", "problem_size", size)

    def _require(self, key: str, label: str, *allowed: Any) -> None:
        cached: Any = self.header.get(key)
        if not any(np.ravel(cached).tolist() == np.ravel(value).tolist() for value in allowed):
            raise ValueError(
                f"Cannot load cache {self.path}, which holds results for a different {label}: "
                f"{cached}, not {allowed[0]}"
            )

    def _get_digest(self) -> str:
        assert self._digest
        first = next(iter(self.entries.values()))
        known = self._problem.space.values
        # The script's own objects, where they are still among the values.
        configuration = {
            name: next((v for v in known[name].values() if str(v) == str(first[name])), first[name])
            for name in known
        }
        return self._digest(configuration)

    def _name_aside(self) -> Path:
        names = (f"{self.path.stem}.stale-{n}.json" for n in range(1, 1 << 30))
        return next(path for name in names if not (path := self.path.with_name(name)).exists())

    def _has_met(self, check: str) -> bool:
        """Kernel Tuner does not say which check it made, so there the sample and the finals do."""
        met = self.header.get("check", check)
        return not check or met == check or (check == IMPLIED_CHECK and bool(met))

    def is_vouched_for(self) -> bool:
        """Whether its entries are known to be of this kernel, and to have passed their check."""
        return not self.header.get("inherited") and not any(
            map(is_unchecked, self.entries.values())
        )

    def _set_aside(self, what: str) -> None:
        aside = self._name_aside()
        self.path.rename(aside)
        self.header, self.entries = {}, {}
        warn(
            f"{what} changed since {self.path.name} was written, so all is measured again. "
            f"The old results are in {aside.name}."
        )

    def prepare(
        self,
        device_names: list[str],
        objectives: list[str],
        digest: Callable[[Configuration], str],
        check: str,
    ) -> None:
        """For measuring. Results of an earlier version of the kernel are set aside, and so are
        those that never met the script's `check`, which is empty if it has none."""
        self._digest, self._check = digest, check
        if self.exists:
            self._require("device_name", "device", *device_names)
        elif not os.access(self.path.parent, os.W_OK):
            raise OSError(f"Cannot write the cache {self.path}")
        if self.entries and self.header.get("source_digest") not in (None, self._get_digest()):
            self._set_aside("The kernel, its options or its arguments have")
        elif self.entries and not self._has_met(check):
            self._set_aside("The check of the outputs has")
        if self.entries and "source_digest" not in self.header:
            self.header["inherited"] = True
        if not check and self.header.get("check") == IMPLIED_CHECK:
            # The script now says that outputs are meant to differ.
            self.entries = {k: entry for k, entry in self.entries.items() if not _differed(entry)}
        self._inherited = set(self.entries) if self.header.get("inherited") else set()
        if self.header.get("timeout") != self._problem.timeout:
            errors = _list_errors(self.entries)
            for key in (key for key, error in errors.items() if error.status == "timeout"):
                del self.entries[key]
        self.header["timeout"] = self._problem.timeout
        size = self._problem.problem_size
        self.header = {
            "device_name": device_names[0],
            "kernel_name": self._problem.kernel_name,
            "problem_size": "callable" if callable(size) else size,
            "tune_params_keys": list(self._problem.space.values),
            "tune_params": {},
            "objective": objectives,
        } | self.header
        for name, values in self._problem.space.values.items():
            listed = self.header["tune_params"].setdefault(name, [])
            texts = set(map(str, listed))
            listed += [value for value in values.values() if str(value) not in texts]

    def _write(self, ending: str) -> None:
        self.header.setdefault("source_digest", self._get_digest())
        errors = _list_errors(self.entries).items()
        self.header["failures"] = {key: [e.status, e.reason] for key, e in errors if e.status}
        members = "".join(f"{json.dumps(k)}: {_dump(v)},\n" for k, v in self.header.items())
        entries = ",".join(_spell_entry(key, entry) for key, entry in self.entries.items())
        draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        try:
            draft.write_text(f'{{\n{members}"cache": {{{entries}{ending}')
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def add(self, key: str, entry: Result) -> None:
        still_fails = "__error__" in entry and "__error__" in self.entries.get(key, {})
        if key in self._inherited and not still_fails:
            self._inherited.clear()
            shutil.copy(self.path, aside := self._name_aside())
            warn(f"Results in {self.path.name} no longer hold. The old ones are in {aside.name}.")
        self.entries[key] = dict(entry)
        if self._file:
            self._file.write(_spell_entry(key, entry) + ",")
            self._file.flush()
            return
        for stale in ("best", "winner"):
            self.header.pop(stale, None)
        self.header["check"] = self._check
        self._write(",")
        self._file = self.path.open("a")

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
            self._write("}\n}")

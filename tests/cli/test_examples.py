import json

import pytest
from cuda_double import shrink, use_double
from programs import EXAMPLES, ONE_COMPILER, kdyno, tune

PROJECTS = sorted(str(path.relative_to(EXAMPLES)) for path in EXAMPLES.glob("*/*.json"))
# ./dev frameworks compiles these, and tests/gpu/run tunes them.
IN_PYTHON = [name for name in PROJECTS if "-numba/" in name or "-triton/" in name]


@pytest.mark.parametrize("name", [name for name in PROJECTS if name not in IN_PYTHON])
def test_an_example_tunes_with_checked_outputs(examples, name, monkeypatch, tmp_path_factory):
    if "-cuda/" in name:
        use_double(monkeypatch, tmp_path_factory)
        shrink(examples / name)
    # One example on each driver has several compilers.
    jobs = () if name.startswith(("compaction", "reduction", "sum")) else ONE_COMPILER
    summary = tune(examples / name, "--strategy", "random", "--budget", 3, "--timeout", 60, *jobs)
    assert (summary["measured"], summary["failed"], summary["checked"]) == (3, 0, True)
    assert summary["best"]["time_ms"] > 0


@pytest.mark.parametrize("name", IN_PYTHON)
def test_an_example_in_python_opens_without_its_framework(name):
    assert json.loads(kdyno("space", EXAMPLES / name, "--json").stdout)["valid"] > 1

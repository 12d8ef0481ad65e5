"""Each folder of fixtures/ is named for the commit whose kdyno tuned and exported its project.
Never write one again."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import pytest
from ordeal import query
from programs import ROOT, kdyno

FIXTURES = sorted(path for path in (Path(__file__).parent / "fixtures").iterdir() if path.is_dir())
# Tuning is slow, and 1e1840b has the format of 70430f2.
for_each_format = pytest.mark.parametrize(
    "released",
    [path for path in FIXTURES if path.name != "1e1840b"],
    ids=lambda path: path.name,
    indirect=True,
)


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def released(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / request.param.name)


def export(folder, name):
    """The name is a format, or FORMAT@SIZE."""
    return kdyno(
        "export", folder / "scale.kdyno", "--format", *name.replace("@", " --size ").split()
    ).stdout


def expect_contained(old, new):
    """Later versions may add keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            expect_contained(value, new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            expect_contained(*pair)
    else:
        assert old == new


def read_csv(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def test_every_export_holds_all_that_it_did(released):
    before = (released / "scale.kdyno").read_bytes()
    readers = {
        "header": lambda text: dict.fromkeys(text.splitlines()),
        "flags": lambda text: dict.fromkeys(shlex.split(text)),
        "json": json.loads,
        "t4": json.loads,
        "kernel-tuner": json.loads,
        "csv": read_csv,
    }
    exports = list((released / "exports").iterdir())
    assert {old.name.split("@")[0] for old in exports} >= set(readers) - {"kernel-tuner"}
    for old in exports:
        read = readers[old.name.split("@")[0]]
        expect_contained(read(old.read_text()), read(export(released, old.name)))
    assert (released / "scale.kdyno").read_bytes() == before


def test_its_exports_gain_the_options_of_its_project(released):
    (released / "scale.json").unlink()
    assert "-O1" in shlex.split(export(released, "flags"))
    assert '#define KDYNO_SCALE_OPTIONS "-O1"' in export(released, "header")
    assert json.loads(export(released, "json"))["build"]["options"] == ["-O1"]


@for_each_format
def test_tuning_again_keeps_the_results_and_measures_them_again(released):
    results = released / "scale.kdyno"
    stored = "SELECT id, key, status, time_ms, message, samples_ms FROM results ORDER BY id"
    before = query(results, stored)

    done = kdyno("tune", released / "scale.json", "--json", "--strategy", "exhaustive")
    summary = json.loads(done.stdout)
    old_best = json.loads((released / "exports" / "json").read_text())
    assert summary["best"]["configuration"] == old_best["configuration"]
    assert query(results, stored)[: len(before)] == before
    assert summary["reused"] == 0 and "an earlier version’s checks" in done.stderr
    assert query(results, "PRAGMA user_version") == [(3,)]


@for_each_format
def test_results_of_the_old_checks_give_hints(released):
    assert "guide this search" in kdyno("tune", released / "scale.json", "--budget", 2).stderr


def test_released_examples_keep_their_spaces(examples):
    """Each line has a project as it was shipped, and what "kdyno space" then said of it."""
    shipped = Path(__file__).parent / "fixtures" / "1e1840b" / "examples.jsonl"
    (examples / "saxpy-numba" / "generate.py").touch()
    for old in map(json.loads, shipped.read_text().splitlines()):
        (examples / old["name"]).write_text(json.dumps(old["project"]))
        done = kdyno("space", examples / old["name"], "--json")
        assert (json.loads(done.stdout), done.stderr) == (old["space"], "")


def test_the_manual_lists_the_commit(released):
    assert f"`{released.name}`" in (ROOT / "docs" / "results.md").read_text()

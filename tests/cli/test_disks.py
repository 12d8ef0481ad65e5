"""Full and read-only disks, and results files that are damaged, newer, copied or shared."""

import json
import os
import resource
import shutil
from pathlib import Path

import pytest
from disk import mount_disk
from hostage import Hostage, finish, start
from kills import expect_true_results
from ordeal import OPTIONS, query, write_ordeal
from programs import kdyno, t4_results, tune
from projects import write_project

KIB = 1024


@pytest.fixture
def disk(tmp_path):
    with mount_disk(tmp_path / "disk") as mounted:
        yield mounted


@pytest.fixture
def results(tmp_path):
    """A finished results file, whose winner is x=1."""
    tune(write_ordeal(tmp_path, 3))
    return tmp_path / "project.kdyno"


def export_flags(results, **options):
    return kdyno("export", results, "--format", "flags", **options).stdout


def write_wordy_ordeal(folder):
    """Its compiler's logs take 480 KiB of the results file."""
    project = write_ordeal(folder, 30)
    copier = folder / "copier"
    copier.write_text(copier.read_text().replace("exec cp", f"echo {'x' * 16 * KIB} >&2\nexec cp"))
    return project


def test_a_disk_that_fills_stops_the_run_and_keeps_its_results(tmp_path, disk):
    stored = disk.path / "r.kdyno"
    command = ["tune", write_wordy_ordeal(tmp_path), *OPTIONS, "--json", "--results", stored]
    disk.fill(spared_bytes=450 * KIB)
    done = kdyno(*command, status=1, through=disk.entry)
    assert "r.kdyno: could not write the results: No space left" in done.stderr
    shown = json.loads(done.stdout)["measured"]
    assert 0 < shown < 30
    assert export_flags(stored, through=disk.entry) == "-Dx=1 -O3\n"
    disk.make_room()
    summary = json.loads(kdyno(*command, through=disk.entry).stdout)
    kept = shown - json.loads(done.stdout)["failed"]  # A crash is tried again.
    assert (summary["reused"], summary["measured"]) == (kept, 30 - kept)
    assert disk.list() == ["r.kdyno"]


def test_a_full_disk_harms_no_earlier_results_or_export(results, disk):
    shutil.copy(results, disk.outside)
    (disk.outside / "tuned.h").write_text("old")
    disk.fill()
    stored, failing = disk.path / results.name, {"status": 1, "through": disk.entry}
    for file in (stored, disk.path / "new.kdyno"):
        told = kdyno("tune", results.with_suffix(".json"), "--results", file, **failing).stderr
        assert f"{file}: could not write the results: No space left" in told
    told = kdyno("export", stored, "--format=header", "--output", disk.path / "tuned.h", **failing)
    assert "tuned.h: could not write the export" in told.stderr and "No space left" in told.stderr
    assert (disk.outside / "tuned.h").read_text() == "old"
    assert export_flags(stored, through=disk.entry) == "-Dx=1 -O3\n"
    assert disk.list() == ["new.kdyno", "project.kdyno", "tuned.h"]


def test_an_export_to_a_full_standard_output_fails(results):
    through = ["sh", "-c", 'exec "$@" > /dev/full', "sh"]
    told = kdyno("export", results, "--format=csv", status=1, through=through).stderr
    assert "No space left" in told


def test_a_limit_on_the_size_of_files_is_explained(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200 * KIB, 200 * KIB))

    project = write_wordy_ordeal(tmp_path)
    told = kdyno("tune", project, *OPTIONS, status=1, preexec_fn=limit).stderr
    assert "project.kdyno: could not write the results: File too large" in told
    assert export_flags(project.with_suffix(".kdyno")) == "-Dx=1 -O3\n"


# The fastest configuration alone needs more room than there is.
BULKY = """char table[x == 1 ? 1 << 20 : 1] = {1};
float kernel(float *out) { out[0] = 1; return x; }
"""


@pytest.mark.parametrize("spared_kib", [0, 512])
def test_a_full_temporary_folder_is_not_blamed_on_a_configuration(tmp_path, spared_kib):
    project = write_project(tmp_path, BULKY)
    with mount_disk(Path(os.environ["TMPDIR"])) as disk:
        disk.fill(spared_kib * KIB)
        done = kdyno("tune", project, status=1, through=disk.entry)
        assert "No space left" in done.stderr and "TMPDIR to" in done.stderr
        assert disk.list() == []
    summary = tune(project)
    assert (summary["failed"], summary["best"]["configuration"]) == (0, {"x": 1})


@pytest.mark.parametrize("spoil", ["fill", "make_read_only"])
def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, spoil):
    with mount_disk(Path(os.environ["XDG_CACHE_HOME"])) as disk:
        getattr(disk, spoil)()
        summary = tune(write_project(tmp_path), through=disk.entry)
        assert (summary["measured"], summary["failed"]) == (3, 0)
        assert not list(disk.outside.glob("kernel-dyno/builds/*"))


def test_a_drivers_full_cache_is_not_held_against_a_configuration(tmp_path, disk, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(disk.path))
    source = "__kernel void k(__global float *out) { out[get_global_id(0)] = x > 0; }"
    keys = {"Language": "OpenCL", "KernelName": "k", "KernelFile": "k.cl", "Timing": None}
    keys |= {"GlobalSize": {"X": 1}, "LocalSize": {"X": 1}}
    project = write_project(tmp_path / "project", source, **keys)
    disk.fill()
    assert tune(project, status=1, through=disk.entry)["failed"] == 3
    assert tune(project)["failed"] == 0


def test_a_read_only_folder_is_read_and_tuned_with_results_elsewhere(tmp_path, disk):
    project, options = disk.path / "project.json", {"through": disk.entry}
    write_project(disk.outside)
    tune(project, **options)
    disk.make_read_only()
    assert export_flags(disk.path / "project.kdyno", **options) == "-Dx=1 -O3\n"
    told = kdyno("tune", project, status=1, **options).stderr
    assert "project.kdyno: could not write the results: the file or its folder is read-only" in told
    export = ["export", disk.path / "project.kdyno", "--format=csv", "--output", disk.path / "a"]
    assert "Read-only file system" in kdyno(*export, status=1, **options).stderr
    assert tune(project, "--results", tmp_path / "r.kdyno", **options)["measured"] == 3


@pytest.mark.parametrize("companions", [["-wal", "-shm"], ["-wal"]])
def test_a_killed_tuners_file_is_read_in_a_read_only_folder(tmp_path, disk, companions):
    hostage = Hostage(tmp_path, tmp_path / "note")
    hostage.take()
    hostage.tuner.kill()
    finish(hostage.tuner, -9)
    if not (tmp_path / "project.kdyno-wal").exists():
        pytest.skip("the tests' folder is on a file system that gets no write-ahead log")
    for suffix in ["", *companions]:
        shutil.copy(tmp_path / f"project.kdyno{suffix}", disk.outside)
    disk.make_read_only()
    assert export_flags(disk.path / "project.kdyno", through=disk.entry) == "-Dx=1 -O3\n"


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda path: os.truncate(path, 6000), "the results file is damaged"),
        (lambda path: query(path, "PRAGMA user_version = 1000"), "a newer version"),
    ],
    ids=["damaged", "newer"],
)
def test_a_file_that_cannot_be_used_is_explained_and_left_alone(results, spoil, told):
    spoil(results)
    before = results.read_bytes()
    for command in (["tune", results.with_suffix(".json")], ["export", results, "--format=csv"]):
        assert f"project.kdyno: {told}" in kdyno(*command, status=2).stderr
    assert results.read_bytes() == before


def test_two_tuners_share_one_file(tmp_path):
    project = write_ordeal(tmp_path, 20)
    for tuner in [start("tune", project, "--json", *OPTIONS) for _ in range(2)]:
        summary = json.loads(finish(tuner)[0])
        assert summary["measured"] + summary["reused"] == 20
        assert summary["best"]["configuration"] == {"x": 1}
    expect_true_results(t4_results(project), 20)
    assert query(tmp_path / "project.kdyno", "SELECT count(*) FROM run_rows") == [(40,)]

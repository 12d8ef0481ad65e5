"""kdyno capture, on an OpenCL application. CUDA is in test_gpu_run.py."""

import json
import shutil
import subprocess

import pytest
from programs import CASES, ONE_COMPILER, PATIENCE_S, kdyno, tune


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    folder = shutil.copytree(CASES / "capture", tmp_path_factory.mktemp("built") / "a b")
    command = ["cc", "application.c", "-pthread", "-lOpenCL", "-o", "application"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "application"


def run_alone(application, mode):
    return subprocess.run(
        [application, mode],
        cwd=application.parent,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )


def capture(application, output, mode, *options, **settings):
    """Gives the kernels by name."""
    arguments = "capture", "--json", "--output", output, *options, "--", application, mode
    done = kdyno(*arguments, cwd=application.parent, **settings)
    return {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}


def test_an_awkward_launch_tunes_and_the_application_notices_nothing(application, tmp_path):
    alone = run_alone(application, "awkward")
    arguments = "capture", "--output", tmp_path / "out", "--", application, "awkward"
    done = kdyno(*arguments, cwd=application.parent, status=7)
    assert (alone.returncode, alone.stdout) == (7, done.stdout)
    assert "kdyno:" not in done.stderr
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "out").rglob("*")} == {0}

    project = shutil.move(tmp_path / "out", tmp_path / "moved") / "awkward.json"
    assert str(application.parent) not in project.read_text()
    document = json.loads(project.read_text())
    parameters = document["ConfigurationSpace"]["TuningParameters"]
    # CEILING keeps the outputs too, but only on this data.
    assert {p["Name"]: p["Default"] for p in parameters} == {"EACH": 2, "block_size_x": 32}
    kernel = document["KernelSpecification"]
    assert kernel["GridDivX"] == ["EACH", "block_size_x"]
    aliases = {
        a["Name"]: (a["AliasOf"], a.get("Offset")) for a in kernel["Arguments"] if "AliasOf" in a
    }
    assert aliases == {"high": ("low", 256), "again": ("low", None)}
    summary = tune(project, "--budget", 3, "--power", "none", *ONE_COMPILER)
    assert (summary["checked"], summary["measured"], summary["failed"]) == (True, 3, 0)

    kernel["GridDivX"] = [2, "block_size_x"]
    project.write_text(json.dumps(document))
    assert "out" in kdyno("run", project, "--set", "EACH=1", status=1).stderr


def test_chosen_launches_of_a_cached_binary_become_sizes(application, tmp_path):
    (tmp_path / "first.json").write_text("mine")
    chosen = "--kernel", "first", "--launch", 1, "--launch", 3
    kernel = capture(application, tmp_path, "sizes", *chosen)["first"]
    assert sorted(shape["threads"][0] for shape in kernel["shapes"]) == [2048, 4096, 8192]
    assert (tmp_path / "first.json").read_text() == "mine"
    summary = tune(kernel["project"], "--budget", 2, "--power", "none", *ONE_COMPILER)
    assert [(size["size"], size["failed"]) for size in summary["sizes"]] == [(2048, 0), (8192, 0)]
    assert summary["best"]["checked"]


def test_a_late_and_costly_kernel_displaces_others_under_the_limit(application, tmp_path):
    kernels = capture(application, tmp_path, "crowd", "--limit", 3)
    assert next(iter(kernels)) == "last"
    assert [name for name, kernel in kernels.items() if kernel["project"]] == ["last"]
    assert "limit of 3 MiB" in list(kernels.values())[1]["problem"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["last.files", "last.json"]


def test_an_application_that_may_write_no_large_file_runs_as_ever(application, tmp_path):
    script = 'ulimit -f 6000; exec "$0" 2097152 1'
    done = kdyno("capture", "--output", tmp_path, "--", "sh", "-c", script, application)
    assert float(done.stdout) > 0
    assert "could not be written" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_images_and_shared_memory_are_refused_by_name(application, tmp_path):
    kernels = capture(application, tmp_path, "opaque")
    assert "image2d_t image" in kernels["pictured"]["problem"]
    assert "shared virtual memory" in kernels["first"]["problem"]
    assert list(tmp_path.iterdir()) == []


def test_launches_of_all_threads_and_processes_are_counted(application, tmp_path):
    script = '"$0" parallel & "$0" parallel; wait; kill -TERM $$'
    arguments = "--json", "--kernel", "none", "--output", tmp_path, "--", "sh", "-c", script
    found = json.loads(kdyno("capture", *arguments, application, status=143).stdout)
    assert [(k["name"], k["launches"]) for k in found["kernels"]] == [("first", 400)]
    assert found["problems"] == ["No kernel named “none” was launched."]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--", "true"], "--output is missing"),
        (["--output", "out", "--", "./absent"], "absent"),
        (["--output", "/dev/null/out", "--", "true"], "/dev/null/out"),
        (["--output", "out", "--launch", "2", "--", "true"], "choose the kernel"),
        (["--output", "out", "--source", "absent.cu", "--", "true"], "absent.cu"),
    ],
)
def test_bad_requests_are_refused(tmp_path, arguments, complaint):
    assert complaint in kdyno("capture", *arguments, cwd=tmp_path, status=2).stderr


def test_a_host_function_takes_an_alias(tmp_path):
    (tmp_path / "gap.c").write_text("void gap(int *all, int *tail) { *all = tail - all; }")
    arguments = [
        {"Name": "all", "Type": "int32", "Size": 1 + 4, "FillValue": 3},
        {"Name": "tail", "AliasOf": "all", "Offset": 4},
    ]
    expected = {"TargetName": "all", "FillType": "Generator", "DataSource": "3 + (i == 0)"}
    kernel = {"Language": "C", "KernelName": "gap", "KernelFile": "gap.c", "Arguments": arguments}
    project = tmp_path / "gap.json"
    document = {
        "ConfigurationSpace": {"TuningParameters": [{"Name": "unused", "Values": [1]}]},
        "KernelSpecification": {**kernel, "ReferenceArguments": [expected]},
    }
    project.write_text(json.dumps(document))
    kdyno("run", project)
    arguments[1]["Offset"] = 6
    project.write_text(json.dumps(document))
    assert "Arguments[1].Offset" in kdyno("run", project, status=2).stderr

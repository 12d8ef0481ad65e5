"""tests/gpu/run, from a bundle and on the doubles. A script stands for event-timer, which needs the
CUDA runtime."""

import json
import os
import signal
import subprocess
import tarfile
import time

import pytest
from cuda_double import shrink, use_double, use_ncu_double, use_nvml_double
from opencl_double import use_layer
from programs import PATIENCE_S, ROOT, processes_of_this_test, wait_until

RECORDS = sorted((ROOT / "tests" / "gpu" / "records").glob("*.json"))
# The limits on blocks and grids, which every card has in common.
COMMON_ATTRIBUTES = "1", "2", "3", "4", "5", "6", "7"
MODELLED = "misuse", "wild_write", "trap", "failed_assert"


class GpuTest:
    def __init__(self, bundle, output):
        self.folder, self.output = bundle / "tests" / "gpu", output
        self.features = bundle / "tests" / "cases" / "cuda-features"

    def command(self, *options):
        return [self.folder / "run", "--output", self.output, *options]

    def __call__(self, *options, status=0):
        done = subprocess.run(self.command(*options), capture_output=True, timeout=PATIENCE_S)
        self.printed = done.stdout.decode()
        assert (done.returncode, done.stderr) == (status, b""), self.printed
        return self.verdicts() if self.output.exists() else None

    def verdicts(self):
        rows = json.loads((self.output / "report.json").read_text())["rows"]
        return {row["name"]: row["verdict"] for row in rows}

    def set_timer(self, script):
        (self.folder / "event-timer").write_text(f"#!/bin/sh\n{script}\n")

    def keep_features(self, *names):
        for project in self.features.glob("*.json"):
            if project.stem not in names:
                project.unlink()


@pytest.fixture
def gpu_test(bundle, monkeypatch, tmp_path, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    monkeypatch.setenv("KDYNO_DOUBLE_WORK_MS", "2")
    for pattern in ("share/*/examples/*-cuda/*.json", "tests/gpu/projects/*.json"):
        for project in bundle.glob(pattern):
            shrink(project)
    return GpuTest(bundle, tmp_path / "report")


@pytest.fixture
def settings(monkeypatch, tmp_path):
    """Adds NVML, which makes this file once anything is set."""
    use_nvml_double(monkeypatch)
    monkeypatch.setenv("KDYNO_SYSFS_ROOT", os.environ["TMPDIR"])
    monkeypatch.setenv("KDYNO_NVML_STATE", str(tmp_path / "settings"))
    return tmp_path / "settings"


def test_it_skips_without_a_gpu(gpu_test, monkeypatch):
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "0")
    gpu_test()
    assert gpu_test.printed.startswith("SKIPPED")


def test_the_examples_and_the_faults_pass_and_leave_their_results(gpu_test):
    verdicts = gpu_test("--only=examples", "--only=faults", "--budget=1")
    assert list(verdicts.values()) == ["ok"] * 20
    names = {path.name for path in gpu_test.output.iterdir()}
    assert names == {"report.txt", "report.json", "log.txt", "results.tar.gz"}
    with tarfile.open(gpu_test.output / "results.tar.gz") as results:
        assert "examples/matmul-cuda/matmul.kdyno" in results.getnames()


def test_large_arrays_are_judged_on_the_device(gpu_test):
    project = gpu_test.folder / "projects" / "large.json"
    project.write_text(project.read_text().replace("64, 128, 256, 512", "64"))
    assert gpu_test("--only=large") == {"three large arrays": "ok"}


def test_a_launch_of_the_driver_is_captured_and_tuned(gpu_test, monkeypatch):
    (gpu_test.folder / "event-timer").unlink()
    # As for the runtime's handles.
    monkeypatch.setenv("KDYNO_DOUBLE_FAIL", "cuFuncGetParamInfo=400")
    assert gpu_test("--only=capture") == {"the driver’s launch": "ok", "runtime": "skipped"}


def test_without_cuda_it_tests_the_gpu_that_there_is(gpu_test, bundle, monkeypatch):
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "0")
    use_layer(monkeypatch)
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "discrete")
    for project in bundle.glob("share/*/examples/*-opencl/*.json"):
        project.unlink()
    verdicts = gpu_test("--only=opencl", "--only=features")
    assert verdicts == {f"fault {mode}": "ok" for mode in range(12)}


def test_it_goes_on_past_a_failure(gpu_test):
    gpu_test.keep_features("arrays", "clusters", "linking", "scalars")
    (gpu_test.features / "arrays.json").write_text("{")
    (gpu_test.features / "linking-twice.cu").write_text(
        "__device__ float twice(float v) { return v; }"
    )
    verdicts = gpu_test("--only=features", status=1)
    assert verdicts == {
        "arrays": "FAILED",
        "clusters": "skipped",
        "linking": "FAILED",
        "scalars": "ok",
    }


def test_features_are_also_built_by_nvcc(gpu_test):
    gpu_test.keep_features("assembly", "linking")
    # The double cannot run the object, so that it gets as far as the launch is all there is to see.
    assert gpu_test("--only=nvcc", status=1) == {"linking": "ok", "a prebuilt object": "FAILED"}
    assert "cuLaunchKernel failed with CUDA_ERROR_NOT_SUPPORTED" in gpu_test.printed


def test_it_ends_in_time_whatever_hangs(gpu_test):
    gpu_test.set_timer("trap '' TERM; sleep 600")
    start = time.monotonic()
    verdicts = gpu_test("--only=times", "--seconds=14", status=1)
    assert time.monotonic() - start < 14
    assert list(verdicts.values()) == ["FAILED", "UNTRIED", "UNTRIED", "UNTRIED"]
    wait_until(lambda: set(processes_of_this_test()) <= {os.getpid()})


def test_a_stopped_run_leaves_its_report(gpu_test, tmp_path):
    gpu_test.set_timer(f"touch '{tmp_path}/reached'; sleep 600")
    with subprocess.Popen(gpu_test.command("--only=times", "--only=loop")) as process:
        wait_until((tmp_path / "reached").exists)
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE_S) == 1
    assert gpu_test.verdicts()["matmul-cuda"] == "UNTRIED"


def test_times_may_differ_by_three_percent(gpu_test):
    gpu_test.set_timer("""case $1 in
      reduction) echo '{"time_ms": 2.05, "cold_time_ms": 2.07}' ;;
      short) echo '{"time_ms": 1.94}' ;;
      *) exit 1 ;;
    esac""")
    assert gpu_test("--only=times", status=1) == {
        "matmul": "FAILED",
        "convolution": "FAILED",
        "reduction, warm": "ok",
        "reduction, cold": "FAILED",
        "short, warm": "FAILED",
    }
    assert "+3.1%" in gpu_test.printed


def test_energy_that_differs_from_the_counter_fails(gpu_test, settings):
    gpu_test.set_timer("echo 1; sleep 1; echo 1000000000")
    assert gpu_test("--only=energy", status=1) == {"matmul and NVML's counter": "FAILED"}
    assert "nan" not in gpu_test.printed and not settings.exists()


def test_the_finals_and_the_holding_pass(gpu_test, settings, monkeypatch):
    loads = 100, 104, 110, 120, 200
    monkeypatch.setenv("KDYNO_DOUBLE_CACHE_MS", " ".join(f"{n}:{n}e-2:{n}e-2" for n in loads))
    assert list(gpu_test("--only=finals", "--only=holding").values()) == ["ok"] * 9
    assert not settings.exists()


def test_a_sanitizer_that_always_complains_passes_only_the_fault(gpu_test, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(ROOT / "tests" / "doubles" / "sanitizer"), prepend=":")
    monkeypatch.setenv("KDYNO_DOUBLE_REPORTS", str(tmp_path))
    (tmp_path / "memcheck").write_text(
        "Invalid __global__ write of size 4 bytes\n    at scale+0x70 in faults.cu:29\n\n"
    )
    verdicts = gpu_test("--only=sanitizer", status=1)
    assert verdicts == {"a write past the end": "ok", "a sound kernel": "FAILED"}


def test_the_corpus_projects_name_its_files(gpu_test, public_data):
    assert set(gpu_test("--only=corpus").values()) == {"skipped"}
    for project in (gpu_test.folder / "corpus").glob("*.json"):
        kernel = json.loads(project.read_text())["KernelSpecification"]
        for part in (kernel, kernel["ReferenceKernel"]):
            source = (public_data / "corpus" / part["KernelFile"]).read_text()
            assert part["KernelName"].partition("<")[0] in source


def list_departures(double, card):
    """Where the doubles answer otherwise than a card did, or are kinder than it."""
    pairs = {
        f"{part}: {call}": (double[part][call], code)
        for part in MODELLED
        for call, code in card.get(part, {}).items()
    }
    ours, theirs = double["device"], card["device"]
    for number in COMMON_ATTRIBUTES:
        pairs[f"attribute {number}"] = ours["attributes"][number], theirs["attributes"][number]
    for code in ours["error_names"].keys() & theirs["error_names"].keys():
        pairs[f"error {code}"] = ours["error_names"][code], theirs["error_names"][code]
    if "sensors" in card:
        ours, theirs = double["sensors"], card["sensors"]
        pairs["NVML: an unknown address"] = ours["an unknown address"], theirs["an unknown address"]
        period_s = ours["period_s"]["energy_mj"]
        # Watching is no more exact than this.
        if (theirs["period_s"]["energy_mj"] or 0) > 1.5 * period_s:
            pairs["NVML: the counter's period"] = period_s, theirs["period_s"]["energy_mj"]
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def test_the_doubles_answer_as_the_recorded_cards_did(gpu_test, settings):
    assert set(gpu_test("--only=record").values()) == {"ok"} and not settings.exists()
    text = (gpu_test.output / "record.json").read_text()
    double, other = json.loads(text), json.loads(text)
    assert double["wild_write"]["waiting"] == 700
    other["trap"]["allocating"] = 0
    other["sensors"]["period_s"]["energy_mj"] = 1
    assert set(list_departures(double, other)) == {"trap: allocating", "NVML: the counter's period"}
    for record in RECORDS:
        assert list_departures(double, json.loads(record.read_text())) == {}, record.name


def test_counters_must_match_the_kernels_work(gpu_test, monkeypatch, tmp_path):
    metrics = {
        "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum": ["inst", 262147],
        "dram__bytes_read.sum": ["Mbyte", 6],
    }
    use_ncu_double(monkeypatch, tmp_path, {"triad": metrics})
    assert list(gpu_test("--only=counters", status=1).values()) == ["ok", "FAILED", "FAILED"]

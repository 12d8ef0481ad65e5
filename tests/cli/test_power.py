"""Power, throttling and device settings in the real runner, with stand-ins for the sensors."""

import json
import os
import signal
import subprocess
import sys

import pytest
from cuda_double import use_double, use_nvml_double
from programs import KDYNO, PATIENCE_S, kdyno, tune, wait_until
from projects import CUDA_KERNEL, write_project
from test_runner import Runner, is_running, measurement, schedule

# The unit tests hold the arithmetic to 2%. Here a busy machine can delay the stand-ins themselves.
CLOSE = 0.1
BAD_INPUT, DEVICE_FAILED = 0, 1
UNTOUCHED = "0 0 250000"
SETTINGS = {"core_clock_mhz": 1200, "memory_clock_mhz": 1215, "power_limit_w": 150}
CHANGED = "1200 1215 150000"

# Runs for 20 ms, and meanwhile turns a counter that gains 40 W and wraps at 15 J.
HOST_SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static void turn_counter(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  FILE *file = fopen(getenv("NEXT_COUNTER"), "w");
  fprintf(file, "%ld\n", (now.tv_sec * 1000000 + now.tv_nsec / 1000) * 40 % 15000000);
  fclose(file);
  rename(getenv("NEXT_COUNTER"), getenv("COUNTER"));
}

float kernel(void) {
  for (int i = 0; i < 10; i++) {
    usleep(2000);
    BODY;
  }
  return 20;
}
"""
CUDA_SOURCE = '__device__ volatile int stop; extern "C" __global__ void kernel() { BODY; }'
ENDLESS = "while (!stop) {}"
OPENCL_SOURCE = "kernel void work(void) {}"


@pytest.fixture(autouse=True)
def sysfs(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_SYSFS_ROOT", str(tmp_path / "sys"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    return tmp_path / "sys"


@pytest.fixture
def rapl(sysfs, monkeypatch):
    zone = sysfs / "class" / "powercap" / "intel-rapl:0"
    zone.mkdir(parents=True)
    for name, text in {
        "name": "package-0",
        "energy_uj": 0,
        "max_energy_range_uj": 15000000,
    }.items():
        (zone / name).write_text(f"{text}\n")
    monkeypatch.setenv("COUNTER", str(zone / "energy_uj"))
    monkeypatch.setenv("NEXT_COUNTER", str(zone / "next"))


@pytest.fixture
def card(tmp_path, tmp_path_factory, monkeypatch):
    """The file in which the NVML double keeps the card's settings."""
    use_double(monkeypatch, tmp_path_factory)
    use_nvml_double(monkeypatch)
    state = tmp_path / "card"
    state.write_text(UNTOUCHED)
    monkeypatch.setenv("KDYNO_NVML_STATE", str(state))
    return state


@pytest.fixture
def open_job():
    runners = []

    def open_one(source=HOST_SOURCE, **job):
        runner = Runner()
        runners.append(runner)
        runner.send_file("project/power.c", source)
        job = {"returns_time": source == HOST_SOURCE, **job}
        runner.device = runner.open(source="project/power.c", **job)["body"]["device"]
        return runner

    yield open_one
    for runner in runners:
        runner.close()


@pytest.fixture
def open_gpu(card, open_job, monkeypatch):
    def open_one(quirks="", **job):
        monkeypatch.setenv("KDYNO_NVML_QUIRKS", quirks)
        return open_job(CUDA_SOURCE, language="CUDA", device="cuda:0", **job)

    return open_one


def request(runner, body="", samples=3, measures_power=False, **changes):
    compiled = runner.ask("compile", schedule(body, arguments=runner.arguments, **changes))
    assert compiled["body"].get("status") == "correct", compiled
    sampling = {"min_samples": samples, "max_samples": samples}
    return measurement(compiled["id"]) | {"sampling": sampling, "measures_power": measures_power}


def measure(runner, *arguments, **keys):
    """The answer's body, with any figures as a dict."""
    body = runner.ask("measure", request(runner, *arguments, **keys))["body"]
    return body | {"figures": {f["name"]: f["value"] for f in body.get("figures", [])}}


def test_long_window_gives_power_energy_and_a_trace(rapl, open_job):
    runner = open_job()
    assert runner.device["sensor"] == "RAPL"
    report = measure(runner, "turn_counter()", measures_power=True)
    figures = report["figures"]
    assert figures["power_w"] == pytest.approx(40, rel=CLOSE)
    assert figures["energy_j"] * figures["power_busy_share"] == pytest.approx(0.8, rel=CLOSE)
    assert "short_window" not in figures and "temperature_c" not in figures
    times = report["power_trace"][::2]
    assert 1 < len(times) <= 100 and times == sorted(times)


def test_a_slow_kernels_samples_give_a_rough_reading(rapl, open_job):
    figures = measure(open_job(), "turn_counter()", samples=30)["figures"]
    assert figures["short_window"] == 1
    assert figures["energy_j"] == pytest.approx(figures["power_w"] * 0.02)


def test_energy_leaves_out_giving_a_kernel_its_data_back(open_job, tmp_path):
    """The meter reads 30 W, and 100 W more for the share of time that the kernel says it ran."""
    source = r"""
    #include <fcntl.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    static double now(void) {
      struct timespec t;
      clock_gettime(CLOCK_MONOTONIC, &t);
      return t.tv_sec + t.tv_nsec / 1e9;
    }
    void kernel(int *count) {
      if (++*count > 1) __builtin_trap();
      double start = now();
      usleep(5000);
      static double busy;
      busy += now() - start;
      int file = open("BUSY", O_WRONLY);
      if (write(file, &busy, sizeof busy) < 0) abort();
      close(file);
    }""".replace("BUSY", str(busy := tmp_path / "busy"))
    busy.write_bytes(bytes(8))
    meter = f"""import struct, time
read = lambda: (struct.unpack("d", open("{busy}", "rb").read())[0], time.monotonic())
before = read()
print(30, flush=True)
while not time.sleep(0.1):
    now = read()
    print(30 + 100 * (now[0] - before[0]) / (now[1] - before[1]), flush=True)
    before = now"""
    count = {"name": "count", "element": "int32", "memory": "vector", "access": "read_write"}
    count |= {"expected_element": "int32", "fill": {"kind": "constant", "value": {"int": 0}}}
    runner = open_job(source, arguments=[count], meter=[sys.executable, "-c", meter])
    figures = measure(runner, measures_power=True, bindings=[{"count": 1 << 25}])["figures"]
    assert figures["power_w"] == pytest.approx(130, rel=CLOSE)
    assert figures["power_busy_share"] > 1 - CLOSE


def test_counter_that_never_moves_gives_no_figure(rapl, open_job):
    runner = open_job()
    assert "power_w" not in measure(runner)["figures"]
    report = measure(runner, measures_power=True)
    assert report["status"] == "correct" and "showed nothing" in report["log"]
    assert not {"power_w", "energy_j", "short_window"} & set(report["figures"])


def test_device_without_a_sensor_says_why_and_is_still_timed(open_job):
    runner = open_job()
    assert "modprobe" in runner.device["sensor_problem"]
    report = measure(runner, measures_power=True)
    assert report["samples_ms"] == [20] * 3 and "power_w" not in report["figures"]


def test_meter_starts_once_and_ends_with_a_killed_runner(open_job, tmp_path):
    pids = tmp_path / "pids"
    # It outlives a closed pipe, as a careless meter might.
    script = f"trap '' PIPE; echo $$ >> '{pids}'; while :; do echo 87.5; sleep 0.1; done"
    runner = open_job(meter=["sh", "-c", script])
    assert measure(runner, measures_power=True)["figures"]["power_w"] == pytest.approx(87.5)
    (pid,) = pids.read_text().split()
    runner.process.kill()
    wait_until(lambda: not is_running(pid))


def test_meter_that_prints_once_is_not_run_beside_the_samples(open_job):
    runner = open_job(meter=["echo", "55"])
    assert measure(runner, measures_power=True)["figures"]["power_w"] == pytest.approx(55)
    assert "power_w" not in measure(runner)["figures"]


def test_junk_from_a_meter_is_quoted(open_job):
    assert "“lots”" in open_job(meter=["echo", "lots"]).device["sensor_problem"]


def test_opencl_launches_are_queued_for_the_window(open_job):
    devices = json.loads(kdyno("devices", "--json").stdout)["devices"]
    device = next(d["id"] for d in devices if d["backend"] == "opencl")
    runner = open_job(OPENCL_SOURCE, language="OpenCL", device=device, meter=["echo", "55"])
    figures = measure(runner, measures_power=True, kernel_name="work")["figures"]
    assert figures["energy_j"] > 0 and 0 < figures["power_busy_share"] <= 1


@pytest.mark.parametrize("quirks", ["", "no-counter"])
def test_gpu_is_matched_and_read(open_gpu, quirks):
    runner = open_gpu(quirks)
    assert runner.device["sensor"] == "NVML"
    figures = measure(runner, measures_power=True)["figures"]
    assert figures["power_w"] == pytest.approx(200, rel=CLOSE)
    state = [figures[name] for name in ("temperature_c", "core_clock_mhz", "memory_clock_mhz")]
    assert state == [61, 1410, 1593]
    assert not {"short_window", "throttled_samples"} & set(figures)


def test_throttled_samples_are_flagged(open_gpu):
    report = measure(open_gpu("throttled"))
    assert report["throttled"] == [0, 1, 2] and report["figures"]["throttled_samples"] == 3


def test_settings_need_consent(open_gpu, card):
    answer = measure(open_gpu(), **SETTINGS)
    assert answer["code"] == BAD_INPUT and "--allow-device-settings" in answer["message"]
    assert card.read_text() == UNTOUCHED


def test_settings_need_an_nvidia_gpu(open_job):
    assert "NVIDIA" in measure(open_job(may_change_device=True), **SETTINGS)["message"]


def test_missing_permission_is_explained(open_gpu):
    answer = measure(open_gpu("no-permission", may_change_device=True), power_limit_w=150)
    assert (
        answer["code"] == DEVICE_FAILED and "Only root may set nvml_pwr_limit" in answer["message"]
    )


def test_each_configuration_has_its_own_settings(open_gpu, card):
    runner = open_gpu(may_change_device=True)
    for settings, words in [
        ({"power_limit_w": 20}, "from 100 W to 300 W"),
        ({"core_clock_mhz": 1190}, "nearest is 1200 MHz"),
        ({"memory_clock_mhz": 9000}, "nearest is 1593 MHz"),
    ]:
        report = measure(runner, **SETTINGS | settings)
        assert report["status"] == "constraints" and words in report["message"]
        assert card.read_text() == UNTOUCHED
    for settings, state in [(SETTINGS, CHANGED), ({"core_clock_mhz": 900}, "900 0 250000")]:
        assert measure(runner, **settings)["status"] == "correct"
        assert card.read_text() == state


@pytest.mark.parametrize("ending", ["input closes", signal.SIGTERM, signal.SIGKILL])
def test_settings_are_restored_however_the_runner_ends(open_gpu, card, ending):
    runner = open_gpu("slow-to-set", may_change_device=True)
    runner.send("measure", request(runner, ENDLESS, **SETTINGS))
    wait_until(lambda: card.read_text() == CHANGED)
    if ending == "input closes":
        runner.process.stdin.close()
    else:
        runner.process.send_signal(ending)
    wait_until(lambda: card.read_text() == UNTOUCHED)


def test_worker_after_a_crash_does_not_take_our_limit_for_the_cards(open_gpu, card):
    runner = open_gpu("slow-to-set", may_change_device=True)
    crash = request(runner, "*(volatile int *)8 = 1", **SETTINGS)
    fine = request(runner, power_limit_w=120)
    assert runner.ask("measure", crash)["body"]["status"] == "runtime"
    assert runner.ask("measure", fine)["body"]["status"] == "correct"
    assert card.read_text() == "0 0 120000"
    runner.close()
    wait_until(lambda: card.read_text() == UNTOUCHED)


def write_gpu_project(folder, body, parameters):
    sizes = {"GlobalSize": {"X": "1"}, "LocalSize": {"X": "1"}}
    kernel = {**CUDA_KERNEL, "Arguments": []}
    return write_project(folder, CUDA_SOURCE.replace("BODY", body), parameters, **sizes, **kernel)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_settings_are_restored_when_the_tuner_is_ended(card, tmp_path, ending):
    settings = {"nvml_gr_clock": [1200], "nvml_mem_clock": [1215], "nvml_pwr_limit": [150]}
    project = write_gpu_project(tmp_path / "project", ENDLESS, settings)
    command = [KDYNO, "tune", project, "--allow-device-settings", f"--timeout={PATIENCE_S}"]
    with subprocess.Popen(command, start_new_session=True) as tuner:
        try:
            wait_until(lambda: tuner.poll() is not None or card.read_text() == CHANGED)
            assert card.read_text() == CHANGED
        finally:
            os.killpg(tuner.pid, ending)
    wait_until(lambda: card.read_text() == UNTOUCHED)


def test_run_for_least_power_picks_the_lower_limit(card, tmp_path):
    project = write_gpu_project(tmp_path / "project", "", {"nvml_pwr_limit": [200, 100]})
    best = tune(project, "--allow-device-settings", "--objective=power")["best"]
    assert best["configuration"] == {"nvml_pwr_limit": 100}
    assert best["power_w"] == pytest.approx(100, rel=CLOSE)
    wait_until(lambda: card.read_text() == UNTOUCHED)


@pytest.mark.parametrize(
    ("quirks", "before", "locks", "application"),
    [
        ("no-memory-lock", None, "900 0 250000", "1200 1215"),
        ("no-memory-lock no-core-lock", "1410 1593", UNTOUCHED, "900 1215"),
    ],
)
def test_a_clock_that_cannot_be_locked_is_set_as_an_application_clock(
    open_gpu, card, quirks, before, locks, application
):
    clocks = card.with_suffix(".application")
    if before:
        clocks.write_text(before)
    runner = open_gpu(quirks, may_change_device=True)
    assert measure(runner, core_clock_mhz=900, memory_clock_mhz=1215)["status"] == "correct"
    assert (card.read_text(), clocks.read_text()) == (locks, application)
    runner.process.stdin.close()
    wait_until(lambda: clocks.read_text() == before if before else not clocks.exists())
    assert card.read_text() == UNTOUCHED


def test_a_mig_instance_is_not_given_the_whole_cards_power(open_gpu):
    device = open_gpu("mig").device
    assert not device.get("sensor") and "MIG" in device["sensor_problem"]


@pytest.mark.parametrize("ending", ["time limit", "input closes"])
def test_mps_stops_a_kernel_before_its_worker_is_killed(open_gpu, tmp_path, monkeypatch, ending):
    calls, orders = tmp_path / "calls", tmp_path / "orders"
    (tmp_path / "control").touch()
    control = tmp_path / "nvidia-cuda-mps-control"
    control.write_text(f"""#!/bin/sh
        read command server client
        case $command$server in
          get_server_list) printf '11\\n22\\n' ;;
          get_client_list22) head -n 1 {calls} | cut -d ' ' -f 1 ;;
          terminate_client*) test -d /proc/$client && echo $server $client >> {orders} ;;
        esac""")
    control.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("CUDA_MPS_PIPE_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("KDYNO_DOUBLE_LOG", str(calls))
    runner = open_gpu(launch_timeout_s=0.5 if ending == "time limit" else 60)
    endless = request(runner, ENDLESS)
    if ending == "time limit":
        assert runner.ask("measure", endless)["body"]["status"] == "timeout"
    else:
        runner.send("measure", endless)
        wait_until(lambda: calls.exists() and "launch" in calls.read_text())
    runner.process.stdin.close()
    runner.process.wait()
    assert orders.read_text().split() == ["22", calls.read_text().split()[0]]

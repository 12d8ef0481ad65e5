"""A reading of power for each configuration, and the present wattage."""

import json
import os
import pty
import re
import subprocess

import pytest
from power_meter import get_watts, write_metered_project
from programs import KDYNO, t4_results, tune
from test_power import card, open_gpu, open_job, request, sysfs  # noqa: F401

# Neighbours differ by far more, and so does idling. The unit tests hold the arithmetic closer.
CLOSE = 0.15
# Longer than the stalls of a busy machine, in which a device would truly idle.
HOLD_S = 0.2


def read_figures(project, parameter):
    return {
        result["configuration"][parameter]: {m["name"]: m["value"] for m in result["measurements"]}
        for result in t4_results(project)
    }


def tune_on_terminal(project, *options):
    """The summary, and what the terminal showed."""
    ours, theirs = pty.openpty()
    command = [KDYNO, "tune", project, "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs) as tuner:
        os.close(theirs)
        shown = b""
        try:
            while part := os.read(ours, 4096):
                shown += part
        except OSError:  # is how a terminal ends
            os.close(ours)
        return json.load(tuner.stdout), shown.decode()


def test_each_of_16_short_configurations_gets_its_own_power(tmp_path):
    project = write_metered_project(tmp_path, delay_s=0.05, hold_s=HOLD_S)
    summary, shown = tune_on_terminal(project, "--strategy=brute_force")
    rows = read_figures(project, "x")
    assert sorted(rows) == list(range(16))
    for x, figures in rows.items():
        assert figures["power_w"] == pytest.approx(get_watts(x), rel=CLOSE)
        assert figures["energy_j"] > 0 and figures["time"] == 1 + x
    assert rows[15]["short_window"] == 1
    assert summary["best"]["configuration"] == {"x": 0} and "short_window" not in summary["best"]
    watts = [int(text) for text in re.findall(r"now (\d+) W", shown)]
    assert get_watts(0) in watts and min(watts) >= 40 and max(watts) <= 300


def test_without_windows_no_predecessors_power_is_passed_off(tmp_path):
    project = write_metered_project(tmp_path, count=3, delay_s=0.05, hold_s=HOLD_S)
    tune(project, "--power=none")
    assert ["power_w" in figures for figures in read_figures(project, "x").values()] == [False] * 3


def test_nvml_tells_configurations_apart(open_gpu):  # noqa: F811
    runner = open_gpu("follows")
    for threads in (200, 1):
        asked = request(runner, block=[threads, 1, 1]) | {"glances_at_power": True}
        report = runner.ask("measure", asked)["body"]
        figures = {figure["name"]: figure["value"] for figure in report["figures"]}
        assert figures["power_w"] == pytest.approx(100 + threads, rel=CLOSE)
        assert figures["short_window"] == 1


def test_lingering_ends_with_a_full_window_or_when_hurried(open_gpu):  # noqa: F811
    runner = open_gpu()
    asked = request(runner) | {"lingers": True, "sensor_lag_s": 0.3}
    runner.process.stdin.write(
        b"".join(
            json.dumps(message).encode() + b"\n"
            for message in [
                {"kind": "measure", "id": 99, "body": asked},
                {"kind": "hurry", "id": 99},
            ]
        )
    )
    runner.process.stdin.flush()
    assert not runner.receive()["body"]["power_trace"]

    runner.send("measure", asked)
    wattages = []
    while (message := json.loads(runner.process.stdout.readline()))["kind"] == "heartbeat":
        wattages += [message["body"]] if "body" in message else []
    figures = {figure["name"]: figure["value"] for figure in message["body"]["figures"]}
    assert figures["power_w"] == pytest.approx(200, rel=CLOSE) and "short_window" not in figures
    assert 0 < len(wattages) <= 4 * message["body"]["elapsed_ms"] / 1000 + 4
    assert all(170 <= w["watts"] <= 230 and w["limit_w"] == 250 for w in wattages)

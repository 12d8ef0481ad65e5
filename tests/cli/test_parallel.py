"""Several runners in one search, and runners that misbehave."""

import json
import os
import re
import shlex
import signal
import sys
import time

import pytest
from cuda_double import use_double
from hostage import COUNT, Hostage, finish, is_running, start
from programs import RUNNER, kdyno, t4_results, tune, wait_until
from projects import TRADE_OFF, reference, write_project, write_sized_project

# Runs a statement on the real runner's messages of some kinds. It may edit `m`, `body` and `out`.
TAMPERER = """
import base64, json, subprocess, sys
runner = subprocess.Popen([sys.argv[1]], stdout=subprocess.PIPE)
def part(name, size=1):
    data = base64.b64encode(bytes(size)).decode()
    return {"kind": "file", "id": m["id"], "body": {"name": name, "data": data}}
for line in runner.stdout:
    m = json.loads(line)
    body, out = m.get("body"), [m]
    kind = "measured" if m["kind"] == "report" and body.get("samples_ms") else m["kind"]
    if {kind, m["kind"]} & set(sys.argv[2].split()):
        exec(sys.argv[3])
    for item in out:
        print(item if isinstance(item, str) else json.dumps(item), flush=True)
"""


def tampered(kind, statement):
    return shlex.join([sys.executable, "-c", TAMPERER, str(RUNNER), kind, statement])


@pytest.fixture
def hostage(tmp_path):
    return Hostage(tmp_path, tmp_path / "note")


def test_a_silent_runners_work_goes_to_another(hostage, monkeypatch):
    monkeypatch.setenv("KDYNO_SILENCE_S", "4")
    hostage.take("--runner", RUNNER, "--runners", 2)
    os.kill(hostage.runner, signal.SIGSTOP)
    printed = hostage.expect_every_result_once()
    assert printed.count("silent for 4 s") == 1
    assert "Several runners measure on the same device" in printed


def test_a_runner_with_early_builds_records_the_baseline_before_it_measures_them(tmp_path):
    gates = [(tmp_path / f"before-{i}", tmp_path / f"after-{i}") for i in range(2)]
    runners = []
    for before, after in gates:
        os.mkfifo(before)
        os.mkfifo(after)
        send = "print(json.dumps(out.pop()), flush=True)"
        held = f"open({str(before)!r}).read(); {send}; open({str(after)!r}).read()"
        runners += ["--runner", tampered("opened", held)]
    project = write_project(tmp_path, parameters={"x": "range(8, 0, -1)"})
    process = start("tune", project, "--json", "--jobs", 1, *runners)
    # The tuner finds both ready at once, so each is given builds beside the baseline.
    with gates[0][0].open("w"), gates[1][0].open("w"):
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
    for _, after in gates:
        after.write_text("")
    process.send_signal(signal.SIGCONT)
    out, err = finish(process)
    assert json.loads(out)["measured"] == 8
    assert "baseline" not in err


@pytest.mark.parametrize("where", [["--runner", RUNNER], []], ids=["by command", "here"])
def test_a_worker_that_is_signalled_first_is_not_blamed(tmp_path, where):
    hostage = Hostage(tmp_path, tmp_path / "note", when="x == 1")
    hostage.take(*where)
    os.kill(hostage.worker, signal.SIGTERM)
    hostage.expect_every_result_once()


def test_a_launch_that_is_suspended_with_its_runner_is_timed_again(tmp_path):
    note = tmp_path / "note"
    source = f"""#include <signal.h>
#include <stdio.h>
#include <unistd.h>
float kernel(float *out) {{
  FILE *note = x == 1 ? fopen("{note}", "wx") : NULL;
  if (note) {{
    kill(getppid(), SIGSTOP);
    fprintf(note, "%d %d", getppid(), getpid());
    fclose(note);
    raise(SIGSTOP);
  }}
  out[0] = 1;
  return note ? 2200 : x;
}}"""
    tuner = start("tune", write_project(tmp_path, source), "--json", "--timeout", 1)
    wait_until(lambda: note.exists() and note.read_text())
    for pid, wait_s in zip(note.read_text().split(), (2.2, 0.1), strict=True):
        time.sleep(wait_s)
        os.kill(int(pid), signal.SIGCONT)
    summary = json.loads(finish(tuner)[0])
    assert (summary["failed"], summary["best"]["configuration"]) == (0, {"x": 1})


def test_a_machine_that_lacks_the_device_is_left_out_although_it_is_first(tmp_path):
    lacking = tampered("devices", "for device in body['devices']: device['id'] += '-other'")
    go = tmp_path / "go"
    late = shlex.join(["sh", "-c", f"until [ -e {go} ]; do sleep 0.05; done; exec {RUNNER}"])
    runners = ["--runner", lacking, "--runner", late]
    tuner = start("tune", write_project(tmp_path), "--device", "cpu", *runners)
    assert any("no C device" in line for line in tuner.stderr)
    go.touch()
    finish(tuner)


def test_a_runner_without_its_input_is_explained(tmp_path):
    runner = shlex.join(["sh", "-c", f"{RUNNER} </dev/null"])
    assert "input is closed" in kdyno("devices", "--runner", runner, status=1).stderr


def test_with_no_runner_left_the_run_can_be_resumed(hostage):
    hostage.take("--runner", RUNNER)
    os.kill(hostage.runner, signal.SIGKILL)
    out, err = finish(hostage.tuner, 1)
    assert "No runner is left" in err
    assert "The last runner was measuring x=4." in err
    before = json.loads(out)["measured"]
    after = tune(hostage.project, *hostage.options)
    assert before > 0 and (after["reused"], after["measured"]) == (before, COUNT - before)
    assert after["failed"] == 0


def test_finals_start_again_when_their_runner_is_lost(tmp_path):
    # A report without samples is a finalist's check. The first runner to have seen one gives
    # absurd times for two visits, and ends.
    statement = f"""
import os
if not body.get("samples_ms") and not body.get("digest") and not os.path.exists("{tmp_path}/lost"):
    visits = 0
elif body.get("samples_ms") and "visits" in globals():
    body["samples_ms"] = [1e-6] * 100
    if (visits := visits + 1) > 2:
        open("{tmp_path}/lost", "w")
        os._exit(1)
"""
    checked = {"ReferenceArguments": [reference("out", "1")]}
    project = write_project(tmp_path, parameters={"x": [1 + i / 1000 for i in range(6)]}, **checked)
    runner = tampered("report", statement)
    done = kdyno("tune", project, "--json", "--runner", runner, "--runners", 2, "--jobs", 1)
    assert (tmp_path / "lost").exists() and "was lost" in done.stderr
    assert json.loads(done.stdout)["best"]["time_ms"] == 1


def test_another_model_of_device_is_left_out(hostage):
    # It opens only once the first runner is under way, and the first goes on once it is out.
    other = tampered(
        "opened",
        f"import os, time\nwhile not os.path.exists('{hostage.note}'): time.sleep(0.02)\n"
        "body['device']['name'] = 'Abacus'",
    )
    hostage.take("--runner", RUNNER, "--runner", other)
    assert any("Abacus cannot be ranked" in line for line in hostage.tuner.stderr)
    os.kill(hostage.worker, signal.SIGKILL)
    hostage.expect_every_result_once()


def test_waiting_is_shown_and_is_neither_silence_nor_part_of_the_budget(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_SILENCE_S", "4")
    script = f"echo in the queue >&2; sleep 5.5; exec {RUNNER}"
    runner = shlex.join(["sh", "-c", script])
    done = kdyno("tune", write_project(tmp_path), "--json", "--budget", "5s", "--runner", runner)
    assert "in the queue" in done.stderr and json.loads(done.stdout)["measured"] > 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_stopping_ends_what_a_waiting_script_started(tmp_path, number):
    runner = "sh -c 'sleep 300 & echo $! >&2; wait'"
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    tuner = start("tune", write_project(tmp_path), "--runner", runner)
    signal.signal(signal.SIGHUP, previous)
    waiter = int(tuner.stderr.readline())
    tuner.send_signal(number)
    finish(tuner, 130)
    wait_until(lambda: not is_running(waiter), 60)


def test_a_device_that_no_runner_has_is_named_once(tmp_path):
    options = ["--device", "gpu9", "--runner", RUNNER, "--runners", 3]
    assert kdyno("tune", write_project(tmp_path), *options, status=2).stderr.count("“gpu9”") == 1


def test_runners_find_the_compromise_of_least_energy(tmp_path, monkeypatch):
    # A sensor's windows would take a minute, so the energy is made up: the inverse of the time.
    statement = """
if kind == "opened": body["device"]["sensor"] = "made up"
else: body["figures"] = [{"name": "energy_j", "value": 1 / body["samples_ms"][0]}]
"""
    monkeypatch.setenv("KDYNO_SYSFS_ROOT", str(tmp_path))
    time_ms = f"1.0 / ({TRADE_OFF})"
    project = write_sized_project(tmp_path, time_ms, [10, 1000], ReferenceArguments=None)
    runners = ["--runner", tampered("opened measured", statement), "--runners", 2]
    summary = tune(project, "--objective", "energy", *runners)
    assert [size["best"]["configuration"]["x"] for size in summary["sizes"]] == [1, 3]
    best = summary["best"]
    assert (best["configuration"], best["worst_slowdown"]) == ({"x": 2}, pytest.approx(1.8))


def test_a_later_size_is_not_tuned_on_another_model_of_device(tmp_path):
    statement = f"""
import os
if os.path.exists("{tmp_path}/seen"): body["device"]["name"] = "Abacus"
open("{tmp_path}/seen", "w")
"""
    project = write_sized_project(tmp_path, "x", [1, 2], {"x": [1]})
    done = kdyno("tune", project, "--runner", tampered("opened", statement), status=1)
    assert "Abacus cannot be ranked" in done.stderr and "at size 2" not in done.stderr


@pytest.mark.parametrize(
    ("kind", "statement", "cause"),
    [
        ("hello", "body['protocol'] = 1", "Install the same version"),
        ("hello", "out = ['Welcome!', m]", "“Welcome!” is not a runner message: something else"),
        ("hello", "out = [m, m]", "one greeting"),
        ("devices", "out = [m, m]", "not asked for"),
        ("opened", "body['device'] = None", "not a runner message"),
        ("opened", "out = ['x' * (33 << 20)]", "longer than 32 MiB"),
        ("opened", "out = ['[' * 100000]", "not a runner message"),
        ("report", "m['id'] = 999", "not asked for"),
        ("report", "m['body'] = {'status': 'compile'}", "without its cause"),
        ("report", "body['figures'] = [{'name': str(i)} for i in range(9999)]", "256 figures"),
        ("measured", "out = [part('../escaped.npy'), m]", "not asked for"),
        ("measured", "out = [part('0.npy', 99999), m]", "not asked for"),
        ("measured", "body['samples_ms'] = ['nan', -1]", "no positive time"),
    ],
)
def test_a_runner_that_breaks_the_protocol_is_refused(tmp_path, kind, statement, cause):
    project = write_project(tmp_path, parameters={"x": [1]})
    runner = tampered(kind, statement)
    done = kdyno("run", project, "--runner", runner, "--save", tmp_path / "out", status=1)
    assert cause in done.stderr
    assert not list(tmp_path.rglob("escaped*"))


def test_a_program_that_is_not_sent_is_pointed_out(tmp_path):
    project = write_project(tmp_path, Compiler="./cc.sh")
    (tmp_path / "cc.sh").write_text('#!/bin/sh\nexec cc "$@"\n')
    (tmp_path / "cc.sh").chmod(0o755)
    assert "cc.sh is not sent" in kdyno("inspect", project, "--runner", RUNNER).stderr
    assert "not sent" not in kdyno("inspect", project).stderr


@pytest.mark.parametrize("command", ["run", "inspect"])
def test_a_compile_error_is_printed_once(tmp_path, command):
    done = kdyno(command, write_project(tmp_path, "#error mishap\n"), status=1)
    assert (done.stdout + done.stderr).count("error: #error mishap") == 1


def test_several_gpus_share_a_search_and_its_results(tmp_path, tmp_path_factory, monkeypatch):
    use_double(monkeypatch, tmp_path_factory)
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "2")
    monkeypatch.setenv("KDYNO_DOUBLE_LOG", str(log := tmp_path / "log"))
    source = 'extern "C" __global__ void kernel(float *out) { out[0] = x > 0; }'
    cuda = {"Language": "CUDA", "KernelFile": "kernel.cu", "Timing": None}
    sizes = {"GlobalSize": {"X": "1"}, "LocalSize": {"X": "1"}}
    # One GPU can finish a short search before the other is ready.
    endless = write_project(tmp_path / "endless", source, {"x": "range(1, 9999)"}, **cuda, **sizes)
    log.touch()
    process = start("tune", endless, "--device", "cuda:all", "--strategy", "exhaustive")
    wait_until(lambda: set(re.findall(r"(?m)^\d+ (\d) launch", log.read_text())) == {"0", "1"})
    process.send_signal(signal.SIGINT)
    finish(process, 130)

    project = write_project(tmp_path, source, {"x": "range(1, 9)"}, **cuda, **sizes)
    done = kdyno("tune", project, "--device", "cuda:all")
    assert "same device" not in done.stderr and len(t4_results(project)) == 8
    for devices in ("cuda:1,cuda:0", "cuda:0"):
        assert tune(project, "--device", devices)["reused"] == 8
    assert "“cuda:7”" in kdyno("tune", project, "--device", "cuda:0,cuda:7", status=2).stderr


def test_times_from_a_shared_device_are_reused_only_while_it_is_shared(tmp_path):
    project = write_project(tmp_path, parameters={"x": "range(1, 13)"})
    tune(project, "--runners", 2)
    n_marked = sum("shared_device" in json.dumps(result) for result in t4_results(project))
    assert tune(project, "--runners", 2)["measured"] == 0
    assert tune(project)["measured"] == n_marked > 0

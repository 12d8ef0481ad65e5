"""Journeys through saved targets. A script that wraps the local runner stands in for a cluster."""

import os
import signal
from pathlib import Path

import pytest
from cuda_double import use_double
from programs import RUNNER, t4_results, wait_until
from projects import write_project, write_sized_project

NAME = "<b>R&D"
QUEUED = "Waiting for 2 runners\njob <7> & queued"
# Two runners, each of which looks up to twelve configurations ahead for each core.
MOST_IN_FLIGHT = 24 * len(os.sched_getaffinity(0))
# Like srun, it does not read its input while it waits.
CLUSTER = """#!/bin/sh
cd "$(dirname "$0")"
echo $$ >> jobs
while [ -e busy ]; do echo 'job <7> & queued' >&2; sleep 0.1; done
exec '{runner}'
"""


class Cluster:
    def __init__(self, folder):
        folder.mkdir()
        self.busy = folder / "busy"
        self.log = folder / "jobs"
        self.log.touch()
        self.command = folder / "srun"
        self.command.write_text(CLUSTER.format(runner=RUNNER))
        self.command.chmod(0o755)

    def jobs(self):
        return [int(line) for line in self.log.read_text().split()]

    def running(self):
        return [pid for pid in self.jobs() if Path(f"/proc/{pid}").exists()]


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path / "cluster")
    yield cluster
    cluster.busy.unlink(missing_ok=True)


@pytest.fixture
def chosen(settings, cluster):
    """The cluster, saved with two runners and chosen."""
    keys = f"'kind': <'command'>, 'command': <'{cluster.command}'>, 'runners': <uint32 2>"
    settings.write_text(
        f"[io/github/kdyno/KernelDyno]\ntarget='{NAME}'\ntargets=[{{'name': <'{NAME}'>, {keys}}}]\n"
    )
    return cluster


def test_a_target_is_added_tested_and_removed(launch, tmp_path, settings, cluster):
    project = write_project(tmp_path)
    saved = project.read_text()
    window = launch(project)
    window.find("3 of 3 valid")
    window.open_device_chooser()
    window.press_in_popover("Add Target…")
    window.wait(lambda: window.active_title() == "Add Target")
    window.type(NAME)
    window.find("Command").activate()
    window.find("Runners")
    window.key("Tab")
    window.type(f"{cluster.command}-missing")
    window.key("alt+t")
    window.find(".*srun-missing.*No such file.*")
    window.key(*["BackSpace"] * len("-missing"), "alt+t")
    window.find("The runner answered with .*")
    window.key("alt+s")
    window.wait(lambda: window.active_title().endswith("Kernel Dyno"))
    window.find(f"{NAME} · .*")
    window.wait(lambda: settings.exists() and str(cluster.command) in settings.read_text())
    assert len(cluster.jobs()) == 1, "the test's answer serves the chooser too"
    window.wait(lambda: f"target='{NAME}'" in settings.read_text())

    window.open_device_chooser()
    window.press_in_popover(f"Edit {NAME}")
    window.wait(lambda: window.active_title() == "Edit Target")
    window.key("alt+r")
    window.answer("Remove the Target?", "alt+r")
    window.wait(lambda: str(cluster.command) not in settings.read_text())
    window.wait(lambda: not window.search(f"{NAME} · .*"))
    assert project.read_text() == saved


def list_measured(project):
    return {result["configuration"]["x"] for result in t4_results(project)}


def test_a_run_waits_in_the_queue_loses_its_runners_and_resumes(launch, tmp_path, chosen):
    endless = {"Search": {"Name": "exhaustive"}}
    project = write_project(tmp_path, parameters={"x": {"Values": "range(1, 10000)"}}, top=endless)
    chosen.busy.touch()
    window = launch(project)
    window.find(".* valid")
    window.find(NAME)
    assert not chosen.jobs()
    window.press("Tune")
    window.find(QUEUED)
    chosen.busy.unlink()
    window.find("Searching: .* 2 runners working")
    os.kill(chosen.jobs()[0], signal.SIGKILL)
    window.find("Searching: .* 1 runner working, 1 lost")
    # Until the other has survived the lost one's work, its death too would be that work's doing.
    begun = set(range(1, max(list_measured(project), default=0) + MOST_IN_FLIGHT))
    window.wait(lambda: begun <= list_measured(project))
    os.kill(chosen.jobs()[1], signal.SIGKILL)
    window.find("No runner is left.*")
    kept = len(t4_results(project))

    window.press("Resume")
    window.wait(lambda: len(t4_results(project)) > kept)
    window.key("shift+F5")
    window.find("Stopped after .*")
    assert not chosen.running()
    use_single_jobs_and_quit(window, chosen)


def use_single_jobs_and_quit(window, chosen):
    chosen.log.write_text("")
    window.click(window.find("Code", "tab"))
    window.press("Compile")
    window.find("Code of the configuration")
    assert len(chosen.jobs()) == 1

    chosen.busy.touch()
    window.key("ctrl+r")
    window.find("Waiting for 1 runner\n.*")
    window.wait(lambda: window.active_title() == "Run Once")
    window.key("Escape")
    window.wait(lambda: window.active_title().endswith("Kernel Dyno"))

    window.open_device_chooser()
    window.press_in_popover("Look for Devices")
    window.find("Waiting for 1 runner\n.*")
    window.press_in_popover("Stop Looking")
    window.press_in_popover("Look for Devices")
    wait_until(lambda: len(chosen.jobs()) == 4)
    window.quit()  # with the popover open
    assert not chosen.running()


def test_a_notice_that_every_size_gives_is_shown_once(launch, tmp_path, chosen):
    window = launch(write_sized_project(tmp_path, "x", [1, 2], {"x": [1]}))
    window.tune()
    assert len(list(window.search_all("Several runners measure on the same device.*"))) == 1


def test_gpus_of_one_model_are_chosen_together(launch, examples, monkeypatch, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "2")
    window = launch(examples / "reduction-cuda" / "reduction.json")
    window.find("80 of 80 valid")
    window.open_device_chooser()
    window.find("cuda:1 .*")
    # The popover is reported further right than it is, but a row is wide.
    window.click(window.find("Devices", "list").children[1], across=0.1)
    window.find("2 × .*")
    window.key("space")
    window.wait(lambda: not window.search("2 × .*"))

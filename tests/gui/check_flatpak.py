"""Run by ./dev flatpak, which first builds and installs the Flatpak."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from installation import APPLICATION_ID
from programs import EXAMPLES, PATIENCE_S, wait_until
from projects import write_project


def in_sandbox(program, *options):
    return ["flatpak", "run", "--user", f"--command={program}", *options, APPLICATION_ID]


@pytest.fixture
def folder(desktop, tmp_path, monkeypatch):
    """A home folder, which the sandbox shares with the host."""
    monkeypatch.setitem(desktop.variables, "HOME", str(tmp_path))
    return tmp_path


def kdyno(desktop, folder, *arguments):
    command = [*in_sandbox("kdyno", f"--filesystem={folder}"), *arguments, "--json"]
    return json.loads(subprocess.check_output(command, env=desktop.environment, timeout=PATIENCE_S))


def test_the_sandboxed_window_tunes_on_the_hosts_opencl_driver(launch, desktop, folder):
    absent = [*in_sandbox("sh"), "-c", "test -f /.flatpak-info && ! test -e /etc/OpenCL/vendors"]
    subprocess.run(absent, env=desktop.environment, check=True)
    window = launch(command=in_sandbox("kernel-dyno"))
    window.tune_first_example()
    window.quit()


def test_a_shader_tunes_on_the_hosts_vulkan_driver(desktop, folder):
    example = shutil.copytree(EXAMPLES / "reduction-vulkan", folder / "example")
    summary = kdyno(desktop, folder, "tune", example / "reduction.json", "--budget=1")
    assert (summary["measured"], summary["failed"], summary["checked"]) == (1, 0, True)


def test_capturing_is_refused_before_the_application_starts(desktop, folder):
    command = [*in_sandbox("kdyno"), "capture", "--output", folder, "--", "echo", "started"]
    done = subprocess.run(command, env=desktop.environment, capture_output=True, text=True)
    assert "The Flatpak cannot capture" in done.stderr
    assert done.returncode and not done.stdout


def test_a_runner_command_starts_on_the_host(desktop, folder):
    location = subprocess.check_output(
        ["flatpak", "info", "--user", "--show-location", APPLICATION_ID], text=True
    ).strip()
    command = f"""sh -c 'test ! -e /.flatpak-info && exec "{location}/files/bin/kdyno-runner"'"""
    summary = kdyno(desktop, folder, "tune", write_project(folder), "--runner", command)
    assert summary["best"]["configuration"] == {"x": 1}


def test_the_runner_ends_when_the_sandbox_is_killed(desktop, folder):
    source = f"""#include <stdio.h>
    #include <unistd.h>
    float kernel(float *out) {{
      FILE *file = fopen("{folder}/pid", "w");
      fprintf(file, "%d", getpid());
      fclose(file);
      return pause();
    }}"""
    project = write_project(folder, source)
    command = [*in_sandbox("kdyno", f"--filesystem={folder}", "--die-with-parent"), "tune", project]
    with subprocess.Popen([*command, "--timeout=600"], env=desktop.environment) as sandbox:
        pid = wait_until(lambda: (folder / "pid").exists() and (folder / "pid").read_text())
        assert "kdyno-worker" in Path("/proc", pid, "comm").read_text()
        sandbox.kill()
    wait_until(lambda: not Path("/proc", pid, "exe").exists(), patience_s=60)

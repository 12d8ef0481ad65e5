"""Run by tools/check-installation, and too slow for every run of the tests."""

import json
import subprocess

from installation import copy_example
from programs import CASES, PATIENCE_S


def kdyno(prefix, command, *arguments):
    whole = [prefix / "bin/kdyno", command, "--json", *arguments]
    return json.loads(subprocess.check_output(whole, timeout=PATIENCE_S))


def test_a_shader_tunes(prefix, tmp_path):
    project = copy_example(prefix, "reduction-vulkan", tmp_path) / "reduction.json"
    summary = kdyno(prefix, "tune", project, "--budget=1")
    assert (summary["measured"], summary["failed"], summary["checked"]) == (1, 0, True)


def test_an_application_is_captured(prefix, tmp_path):
    application = tmp_path / "application"
    source = CASES / "capture/application.c"
    subprocess.run(["cc", source, "-pthread", "-lOpenCL", "-o", application], check=True)
    captured = kdyno(prefix, "capture", "--output", tmp_path, "--", application, "1024", "2")
    [kernel] = captured["kernels"]
    assert (kernel["project"], kernel["problem"]) == (str(tmp_path / "first.json"), None)

"""The installed German catalogue changes what people read, and nothing that programs read."""

import json
import os
import subprocess

import pytest
from installation import run
from programs import PATIENCE_S, ROOT
from projects import write_project


@pytest.fixture
def speak(prefix, decimal_comma):
    def kdyno(language, *arguments):
        variables = os.environ | (decimal_comma if language == "de" else {})
        command = [prefix / "bin/kdyno", *arguments]
        return subprocess.check_output(
            command, env=variables | {"LANGUAGE": language}, timeout=PATIENCE_S
        )

    return kdyno


def test_the_catalogue_keeps_every_format():
    run("msgfmt", "--check", "--output-file", os.devnull, ROOT / "po/de.po")


def test_the_summary_is_german_and_the_data_is_not(speak, tmp_path):
    project = write_project(tmp_path, parameters={"x": [1.5, 2.5]})
    summary = speak("de", "tune", project).decode()
    assert "Beste: x=1.5\n" in summary
    assert "Konfigurationen: 2 gemessen" in summary

    results = project.with_suffix(".kdyno")
    formats = ("header", "flags", "json", "csv", "t4", "kernel-tuner", "selector")
    commands = [("export", results, "--format", name) for name in formats]
    for command in [*commands, ("space", project, "--json")]:
        assert speak("de", *command) == speak("en", *command)

    german, english = (json.loads(speak(name, "tune", project, "--json")) for name in ("de", "en"))
    assert german.keys() == english.keys()
    assert german["best"] == english["best"]

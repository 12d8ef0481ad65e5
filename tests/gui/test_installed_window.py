"""The installed window finds its files with no variable set."""

import os
from pathlib import Path

from installation import MARK, add_made_up_language


def test_the_window_opens_an_example_and_keeps_its_layout(launch, prefix, desktop, monkeypatch):
    monkeypatch.setitem(desktop.variables, "GSETTINGS_BACKEND", "keyfile")
    window = launch(command=[prefix / "bin/kernel-dyno"])
    window.open_first_example()
    window.quit()
    settings = Path(os.environ["XDG_CONFIG_HOME"], "glib-2.0/settings/keyfile")
    assert "window-width=" in settings.read_text()


def test_the_window_finds_its_translation(launch, prefix, tmp_path):
    variables = add_made_up_language(prefix, tmp_path)
    command = ["env", *map("=".join, variables.items()), tmp_path / "bin/kernel-dyno"]
    launch(command=command).find(MARK + "Kernel Dyno")

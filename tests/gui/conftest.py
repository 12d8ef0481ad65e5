import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest
from programs import WINDOW


@pytest.fixture(scope="session")
def desktop():
    pytest.importorskip("gi")
    from desktop import TOOLS, Desktop

    if missing := [str(tool) for tool in [*TOOLS, WINDOW] if not shutil.which(tool)]:
        pytest.skip(f"the window's tests need {', '.join(missing)}")
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Desktop() as started:
        started.start(Path(home))
        yield started


@pytest.fixture
def launch(desktop):
    """Starts the program, which is ended after the test."""
    from workbench import Workbench

    def start(*arguments, **options):
        window = Workbench(desktop, *arguments, **options)
        windows.callback(window.close)
        return window

    with contextlib.ExitStack() as windows:
        yield start

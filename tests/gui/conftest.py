import contextlib
import shutil
import tempfile
from pathlib import Path

import pytest
from programs import WINDOW


def pytest_collection_modifyitems(items):
    """Real input can be lost while the layout or the focus changes. A journey that then waits in
    vain is tried again; one that crashes, warns or finds a wrong value is not."""
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.flaky(reruns=2, only_rerun="the condition never held"))


@pytest.fixture(scope="session")
def desktop():
    pytest.importorskip("gi")
    from desktop import TOOLS, Desktop

    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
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
        if "command" not in options and not WINDOW.exists():
            pytest.skip(f"the window's tests need {WINDOW}")
        window = Workbench(desktop, *arguments, **options)
        windows.callback(window.close)
        return window

    with contextlib.ExitStack() as windows:
        yield start

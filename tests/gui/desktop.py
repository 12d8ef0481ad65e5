"""A private X server, session bus and window manager, and real input to them."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from gi.repository import Gio
from outline import Outline
from programs import PATIENCE_S, wait_until

SCREEN = "1280x800x24"
# GNOME's font, and nothing that moves under the pointer.
SETTINGS = (
    "[Settings]\ngtk-font-name=Cantarell 11\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
)
TOOLS = ["Xvfb", "dbus-daemon", "openbox", "xcompmgr", "xdotool"]


def connect(address):
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION, None, None
    )


def end(process):
    """Ends a process that leads its own group, with all that it started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
    process.communicate(timeout=PATIENCE_S)


class FileManager:
    def __init__(self, window, output):
        self.window, self.output, self.said = window, output, b""
        os.set_blocking(output, False)

    def has_said(self, word):
        with contextlib.suppress(BlockingIOError):
            self.said += os.read(self.output, 4096)
        return word in self.said.decode().split()


class Desktop(contextlib.ExitStack):
    def start(self, home):
        self.variables = {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "XDG_CONFIG_DIRS": str(home),
            "GDK_BACKEND": "x11",
            "GSK_RENDERER": "cairo",
            "GSETTINGS_BACKEND": "memory",
            "GIO_USE_VFS": "local",
            "GTK_A11Y": "atspi",
            "ADW_DISABLE_PORTAL": "1",
        }
        settings = home / "gtk-4.0" / "settings.ini"
        settings.parent.mkdir()
        settings.write_text(SETTINGS)
        server = self._spawn("Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-noreset")
        self.variables["DISPLAY"] = ":" + server.stdout.readline().strip()
        bus = self._spawn("dbus-daemon", "--session", "--nofork", "--print-address")
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = address = bus.stdout.readline().strip()
        self._spawn("openbox", "--sm-disable")
        wait_until(lambda: self.xdotool("get_num_desktops", check=False))
        self._spawn("xcompmgr", "-n")  # without a compositor, popovers get a black frame

        self.session_bus = connect(address)
        (address,) = self.session_bus.call_sync(
            "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, -1, None
        )
        self.variables["AT_SPI_BUS_ADDRESS"] = address
        self.outline = Outline(connect(address))

    @property
    def environment(self):
        return os.environ | self.variables

    def _spawn(self, *command):
        process = subprocess.Popen(
            command,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.callback(end, process)
        return process

    def _run(self, *command, check=True):
        return subprocess.run(
            list(map(str, command)),
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
            check=check,
        ).stdout.strip()

    def xdotool(self, *arguments, check=True):
        return self._run("xdotool", *arguments, check=check)

    @contextlib.contextmanager
    def file_manager(self, path, *as_text):
        """A window in the far corner that offers the file for dragging."""
        source = Path(__file__).with_name("drag_source.py")
        process = self._spawn("env", "GTK_A11Y=none", sys.executable, source, path, *as_text)
        search = ("search", "--onlyvisible", "--name", "^Files$")
        window = wait_until(lambda: self.xdotool(*search, check=False))
        self.xdotool("windowmove", "--sync", window, 1100, 650)
        try:
            yield FileManager(window, process.stdout.fileno())
        finally:
            end(process)

    def screenshot(self, path):
        """Needs ImageMagick."""
        self._run("import", "-window", "root", path)

"""The real program on a test desktop: xdotool works it, and AT-SPI reads it."""

import os
import re
import subprocess
import tempfile

from desktop import end
from gi.repository import GLib
from programs import PATIENCE_S, WINDOW, wait_until

# A table has thousands of cells, so searches do not look inside it.
TABLE_ROLES = {"tree grid", "tree table", "table"}
WIDGET_PATIENCE_S = 60
WHEEL_UP, WHEEL_DOWN = 4, 5


class Window:
    def __init__(self, desktop, *arguments, dark=False, command=(WINDOW,)):
        self.desktop = desktop
        self.outline = desktop.outline
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        variables = {
            "G_DEBUG": "fatal-warnings",
            "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "prefer-light",
            # GTK and its libraries do not free everything at exit. A fatal warning is a trap.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0:handle_sigtrap=1",
        }
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            env=desktop.environment | variables,
            stdout=self.log,
            stderr=self.log,
            start_new_session=True,
        )

    def close(self):
        """Ends the program, and fails if a sanitiser had anything to say."""
        end(self.process)
        output = self.output()
        self.log.close()
        assert "Sanitizer" not in output and "runtime error:" not in output, output

    def output(self):
        self.log.seek(0)
        return self.log.read()

    def wait(self, condition, patience_s=WIDGET_PATIENCE_S):
        """Polls until `condition` gives something true, and fails at once if the program dies."""

        def attempt():
            assert self.process.poll() is None, f"the program ended:\n{self.output()}"
            try:
                return condition()
            except GLib.Error:  # a widget went away while it was being read
                return None

        return wait_until(attempt, patience_s)

    def quit(self, key="ctrl+q"):
        self.key(key)
        assert self.process.wait(PATIENCE_S) == 0, self.output()

    def toplevels(self):
        programs = self.outline.registry.children
        return [toplevel for program in programs for toplevel in program.children]

    def recall_all(self, pattern, role=None):
        """The widgets whose whole name matches, those nearest the top first. Pages that have
        never been on show come last."""
        level, unseen = self.toplevels(), []
        while level:
            below = []
            for widget, name, its_role, children in self.outline.describe(level):
                if re.fullmatch(pattern, name, re.DOTALL) and role in (None, its_role):
                    yield widget
                if its_role == "tab panel" and children and children[0].box[2] == 0:
                    unseen += children
                elif its_role not in TABLE_ROLES:
                    below += children
            level, unseen = (below, unseen) if below else (unseen, [])

    def search_all(self, pattern, role=None):
        self.outline.refresh()
        return self.recall_all(pattern, role)

    def search(self, pattern, role=None, suits=bool):
        known = next(filter(suits, self.recall_all(pattern, role)), None)
        if known and self.outline.confirm(known):
            return known
        return next(filter(suits, self.search_all(pattern, role)), None)

    def find(self, pattern, role=None):
        return self.wait(lambda: self.search(pattern, role))

    def find_shown(self, pattern, role=None):
        """For a name that a hidden page has too."""
        return self.wait(lambda: self.search(pattern, role, lambda widget: widget.box[2]))

    def ask_active_window(self, *command):
        """The window manager can leave none active when two dialogs close at once."""
        answer = self.desktop.xdotool("getactivewindow", *command, check=False)
        if not answer:
            main = ("search", "--onlyvisible", "--name", "Kernel Dyno$")
            self.desktop.xdotool(*main, "windowactivate", check=False)
        return answer

    def active_geometry(self):
        return self.ask_active_window("getwindowgeometry", "--shell")

    def active_title(self):
        return self.ask_active_window("getwindowname")

    def key(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--", text)

    def has_focus(self, pattern, role=None):
        return self.search(pattern, role, lambda w: any(p.has_state("focused") for p in w.walk()))

    def await_focus(self, pattern, role=None):
        self.wait(lambda: self.has_focus(pattern, role))

    def tab_to(self, pattern, role=None):
        """Presses Tab until that widget has the focus."""
        widget = self.find(pattern, role)
        around = widget.scroller or self.toplevels()[0]

        def focused():
            return [part for part in around.walk() if part.has_state("focused")]

        while not widget.has_state("focused"):
            before = focused()
            self.key("Tab")
            self.wait(lambda before=before: focused() != before)

    def locate(self, widget, across=0.5, down=0.5):
        """The active window's id, and a place in one of its widgets."""
        x, y, width, height = self.wait(lambda: (box := widget.box)[2] > 0 and box)
        shell = self.wait(self.active_geometry)
        outer = dict(line.split("=") for line in shell.splitlines())
        # Widgets are placed inside a frame that GTK draws equally wide all round.
        spare = [int(outer["WIDTH"]) - toplevel.box[2] for toplevel in self.toplevels()]
        frame = min((pixels for pixels in spare if pixels >= 0), default=0) // 2
        return outer["WINDOW"], int(frame + x + across * width), int(frame + y + down * height)

    def point(self, widget, **place):
        """A widget can move between being located and being reached, as when a notice comes or
        goes above it. So the pointer follows until it stands still."""
        aim = None
        while aim != (found := self.locate(widget, **place)):
            self.move_pointer(*(aim := found))

    def move_pointer(self, window, x, y):
        # GTK 4.8 takes the pointer to be in a closed popover until it moves, so it always moves.
        move = ("mousemove", "--window", window)
        self.desktop.xdotool(*move, x + 1, y, *move, x, y)

    def scroll_to(self, widget):
        """Turns the wheel until the middle of a small widget is in sight."""
        pane = self.wait(lambda: [widget.scroller])[0]

        def is_in_sight():
            (_, y, _, height), (_, top, _, room) = widget.box, pane.box
            if height == 0 or height >= room or top + 4 < y + height / 2 < top + room - 4:
                return height > 0
            # GTK scrolls by this much for each notch.
            notches = max(1, int(abs(y + height / 2 - top - room / 2) / room ** (2 / 3)))
            self.point(pane, across=0.01)
            wheel = WHEEL_UP if y < top + room / 2 else WHEEL_DOWN
            self.desktop.xdotool("click", "--repeat", notches, "--delay", 1, wheel)
            return self.wait(lambda: widget.box[1] != y) and False

        if pane:
            self.wait(is_in_sight)

    def click(self, widget, **place):
        self.wait(lambda: widget.has_state("sensitive"))
        self.scroll_to(widget)
        # After a modal dialog, GTK 4.8 drops a click on a widget that the pointer has not left.
        self.move_pointer(self.locate(widget)[0], 1, 1)
        self.point(widget, **place)
        # A pointer that stayed would raise the tooltip of whatever opens under it.
        self.desktop.xdotool("click", 1, "mousemove", 0, 0)

    def drop(self, path, widget):
        """Drags a file from another program. Each step waits until that has noticed the last."""
        place = self.locate(widget)
        with self.desktop.file_manager(path) as source:
            self.move_pointer(source.window, 50, 50)
            self.desktop.xdotool("mousedown", 1)
            self.wait(lambda: source.has_said("held"))
            self.move_pointer(source.window, 20, 20)
            self.wait(lambda: source.has_said("dragging"))
            self.move_pointer(*place)
            self.wait(lambda: source.has_said("accepted"))
            self.desktop.xdotool("mouseup", 1)
            self.wait(lambda: source.has_said("ended"))

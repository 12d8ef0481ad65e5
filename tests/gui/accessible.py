"""Widgets as a screen reader sees them: AT-SPI, asked afresh over D-Bus each time."""

from dataclasses import dataclass, field

from gi.repository import Gio, GLib
from programs import PATIENCE_S

WINDOW_COORDINATES = 1  # GTK 4 warns when asked for the desktop's
LABELLED_BY = 2
STATES = {"checked": 4, "focused": 12, "selected": 23, "sensitive": 24, "visible": 30}


@dataclass(frozen=True)
class Accessible:
    bus: Gio.DBusConnection = field(compare=False)
    owner: str
    path: str

    @classmethod
    def registry(cls, bus):
        return cls(bus, "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")

    def _call(self, interface, method, signature="", *arguments):
        parameters = GLib.Variant(f"({signature})", arguments)
        return self.bus.call_sync(
            self.owner, self.path, interface, method, parameters, None, 0, PATIENCE_S * 1000, None
        ).unpack()[0]

    def _ask(self, interface, *call):
        return self._call(f"org.a11y.atspi.{interface}", *call)

    def _get(self, interface, name):
        return self._call(
            "org.freedesktop.DBus.Properties", "Get", "ss", f"org.a11y.atspi.{interface}", name
        )

    @property
    def name(self):
        name = self._get("Accessible", "Name")
        # GTK 4.22 gives its menu items no name, only a label.
        if name or self.role != "menu item":
            return name
        labels = dict(self._ask("Accessible", "GetRelationSet")).get(LABELLED_BY, [])
        return " ".join(Accessible(self.bus, *label).text for label in labels)

    @property
    def role(self):
        return self._ask("Accessible", "GetRoleName")

    @property
    def children(self):
        return [Accessible(self.bus, *child) for child in self._ask("Accessible", "GetChildren")]

    @property
    def parent(self):
        owner, path = self._get("Accessible", "Parent")
        return None if path.endswith(("/null", "/root")) else Accessible(self.bus, owner, path)

    @property
    def text(self):
        return self._ask("Text", "GetText", "ii", 0, self._get("Text", "CharacterCount"))

    @property
    def box(self):
        """x, y, width and height within its window."""
        return self._ask("Component", "GetExtents", "u", WINDOW_COORDINATES)

    def activate(self):
        """As a screen reader presses a button."""
        return self._ask("Action", "DoAction", "i", 0)

    def has_state(self, state):
        return bool(self._ask("Accessible", "GetState")[0] >> STATES[state] & 1)

    @property
    def scroller(self):
        """The scrolled window around it, or None. GTK 4.8 gives that no role of its own."""
        if not (parent := self.parent):
            return None
        scrolls = any(last.role == "scroll bar" for last in parent.children[-1:])
        return parent if scrolls else parent.scroller

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def labels(self):
        return [found.text for found in self.walk() if found.role == "label"]

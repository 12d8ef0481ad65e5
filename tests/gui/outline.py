"""The tree of all widgets, as far as it has been read.

Asking a thousand widgets for their names and children takes over a second, so answers are kept
until the program announces a change. GTK does not announce every one. So a widget that is found is
asked again, and one that is missed is looked for in the program's list of all widgets."""

import ast
import contextlib
import re

from accessible import Accessible
from gi.repository import GLib
from programs import PATIENCE_S

ACCESSIBLE = "org.a11y.atspi.Accessible"
NAME, ROLE, CHILDREN = "name", "role", "children"
CALLS = {
    NAME: ("org.freedesktop.DBus.Properties", "Get", GLib.Variant("(ss)", (ACCESSIBLE, "Name"))),
    ROLE: (ACCESSIBLE, "GetRoleName", None),
    CHILDREN: (ACCESSIBLE, "GetChildren", None),
}
CACHE = "org.a11y.atspi.Cache"
ITEMS = ("/org/a11y/atspi/cache", CACHE, "GetItems", None)
LISTEN = ("/org/a11y/atspi/registry", "org.a11y.atspi.Registry", "RegisterEvent")
EVENTS = "org.a11y.atspi.Event.Object"
# An item as GLib prints it, which is read thirty times as fast as PyGObject unpacks it.
TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
ITEM = re.compile(
    rf"\(\('[^']*', '([^']*)'\), \([^)]*\), \([^)]*\), -?\d+, (-?\d+), \[[^]]*\], ({TEXT})"
)


def read_items(bus, owner, items):
    """Each widget with its name and its number of children."""
    for path, count, name in ITEM.findall(items.print_(False)):
        name = ast.literal_eval(name) if "\\" in name else name[1:-1]
        yield Accessible(bus, owner, path), name, int(count)


class Outline:
    def __init__(self, bus):
        self.bus, self.registry = bus, Accessible.registry(bus)
        self.names, self.roles, self.children = {}, {}, {}
        self.known = {NAME: self.names, ROLE: self.roles, CHILDREN: self.children}
        self.parents = {}
        for signal, known in [("ChildrenChanged", self.children), ("PropertyChange", self.names)]:
            bus.signal_subscribe(None, EVENTS, signal, None, None, 0, self.forget, known)
        bus.signal_subscribe(None, CACHE, "AddAccessible", None, None, 0, self.add)
        # Newer GTKs announce nothing unless someone listens.
        for event in ("object:children-changed", "object:property-change"):
            wanted = GLib.Variant("(sass)", (event, [], ""))
            bus.call_sync(self.registry.owner, *LISTEN, wanted, None, 0, PATIENCE_S * 1000, None)

    def forget(self, _, owner, path, interface, signal, details, known):
        known.pop(Accessible(self.bus, owner, path), None)

    def add(self, _, owner, path, interface, signal, item):
        for widget, name, count in read_items(self.bus, owner, item):
            self.names[widget] = name
            if count == 0:
                self.children[widget] = []

    def hear(self):
        while GLib.MainContext.default().iteration(False):
            pass

    def refresh(self):
        """Keeps only what agrees with the programs' lists."""
        self.hear()
        self.names.clear()
        counts = {}
        for program in self.registry.children:
            items = self.bus.call_sync(program.owner, *ITEMS, None, 0, PATIENCE_S * 1000, None)
            for widget, name, count in read_items(self.bus, program.owner, items):
                self.names[widget], counts[widget] = name, count
        for widget, children in list(self.children.items()):
            if counts.get(widget) != len(children) or any(c not in counts for c in children):
                del self.children[widget]

    def ask(self, questions):
        """All at once, since a program that is drawing can take a frame over each. An answer is
        kept as it comes, so that a later change undoes it. A widget that has gone gives none."""
        answers, waiting = {}, set(questions)

        def keep(bus, reply, key):
            widget, question = key
            waiting.remove(key)
            with contextlib.suppress(GLib.Error):
                (answer,) = bus.call_finish(reply).unpack()
                if question == CHILDREN:
                    answer = [Accessible(bus, *child) for child in answer]
                answers[key] = self.known[question][widget] = answer

        for key in waiting:
            widget, question = key
            call = (widget.owner, widget.path, *CALLS[question])
            self.bus.call(*call, None, 0, PATIENCE_S * 1000, None, keep, key)
        while waiting:
            GLib.MainContext.default().iteration(True)
        return answers

    def describe(self, widgets):
        """Each that is still there, with its name, role and children."""
        self.hear()
        facts = {(w, q): known.get(w) for w in widgets for q, known in self.known.items()}
        facts |= self.ask([key for key, fact in facts.items() if fact is None])
        for widget in widgets:
            name, role, children = described = [facts[widget, question] for question in self.known]
            if None not in described:
                self.parents |= dict.fromkeys(children, widget)
                yield widget, widget.name if role == "menu item" else name, role, children

    def confirm(self, widget):
        """Whether its name and its place in the tree are still the known ones."""
        links, child = {}, widget
        while parent := self.parents.get(child):
            links[parent, CHILDREN], child = child, parent
        name = self.names.get(widget)
        answers = self.ask([(widget, NAME), *links])
        is_in_place = all(child in answers.get(key, []) for key, child in links.items())
        return is_in_place and answers.get((widget, NAME)) == name

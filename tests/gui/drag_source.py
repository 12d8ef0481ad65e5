"""Stands in for a file manager: a small window from which the given file can be dragged.
With a second argument it offers the file's text instead, on the clipboard too. It prints how
far a drag has come."""

import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

# GTK starts no drag on a movement that it sees sooner than this after the press.
LEAST_HOLD_MS = 100


def say(word):
    print(word, flush=True)


def follow(_, drag):
    drag.connect(
        "notify::selected-action", lambda *_: drag.get_selected_action() and say("accepted")
    )
    say("dragging")


uris = GLib.Bytes(f"{Gio.File.new_for_path(sys.argv[1]).get_uri()}\r\n".encode())
# File managers offer the name as text too.
offers = [Gdk.ContentProvider.new_for_bytes(kind, uris) for kind in ("text/uri-list", "text/plain")]
if len(sys.argv) > 2:
    with open(sys.argv[1], "rb") as file:
        text = GLib.Bytes(file.read())
    offers = [Gdk.ContentProvider.new_for_bytes("text/plain;charset=utf-8", text)]
    Gdk.Display.get_default().get_clipboard().set_content(offers[0])
window = Gtk.Window(title="Files", decorated=False, default_width=100, default_height=100)
source = Gtk.DragSource(content=Gdk.ContentProvider.new_union(offers))
source.connect("begin", lambda *_: GLib.timeout_add(2 * LEAST_HOLD_MS, say, "held"))
source.connect("drag-begin", follow)
source.connect("drag-end", lambda *_: say("ended"))
window.add_controller(source)
window.present()
GLib.MainLoop().run()

"""Stands in for a file manager: a small window from which the given file can be dragged."""

import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

uris = GLib.Bytes(f"{Gio.File.new_for_path(sys.argv[1]).get_uri()}\r\n".encode())
# File managers offer the name as text too.
offers = [Gdk.ContentProvider.new_for_bytes(kind, uris) for kind in ("text/uri-list", "text/plain")]
window = Gtk.Window(title="Files", decorated=False, default_width=100, default_height=100)
window.add_controller(Gtk.DragSource(content=Gdk.ContentProvider.new_union(offers)))
window.present()
GLib.MainLoop().run()

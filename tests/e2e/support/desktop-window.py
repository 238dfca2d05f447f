"""A window that fills the screen and prints, as lines of JSON, what it receives.

Its text field has the keyboard. The rest is white, with a red square at (600, 400) of side 40.
"""
import json

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk

MODIFIERS = {
    "ctrl": Gdk.ModifierType.CONTROL_MASK,
    "shift": Gdk.ModifierType.SHIFT_MASK,
    "alt": Gdk.ModifierType.MOD1_MASK,
    "cmd": Gdk.ModifierType.MOD4_MASK,
}


def tell(kind, **facts):
    print(json.dumps({"kind": kind, **facts}), flush=True)


def draw(_, canvas):
    canvas.set_source_rgb(1, 1, 1)
    canvas.paint()
    canvas.set_source_rgb(1, 0, 0)
    canvas.rectangle(600, 400, 40, 40)
    canvas.fill()


def on_pointer(_, event):
    kind = event.type.value_nick
    if kind in ("button-press", "2button-press", "button-release"):
        tell(kind, x=int(event.x), y=int(event.y), button=event.button.button)
    elif kind == "motion-notify":
        tell(kind, x=int(event.x), y=int(event.y))
    elif kind == "scroll":
        direction = event.scroll.direction.value_nick
        if direction == "smooth":
            across, down = event.scroll.delta_x, event.scroll.delta_y
            direction = ("left", "right")[across > 0] if across else ("up", "down")[down > 0]
        tell(kind, x=int(event.x), y=int(event.y), direction=direction)


def on_key(_, event):
    name = Gdk.keyval_name(event.keyval)
    if not name.endswith("_L"):
        held = [word for word, mask in MODIFIERS.items() if event.state & mask]
        tell("key", chord="+".join([*held, name]))


area = Gtk.DrawingArea()
area.add_events(
    Gdk.EventMask.BUTTON_PRESS_MASK
    | Gdk.EventMask.BUTTON_RELEASE_MASK
    | Gdk.EventMask.POINTER_MOTION_MASK
    | Gdk.EventMask.SCROLL_MASK
    | Gdk.EventMask.SMOOTH_SCROLL_MASK
)
area.connect("draw", draw)
area.connect("event", on_pointer)
area.connect("realize", lambda _: area.get_window().set_event_compression(False))

field = Gtk.TextView()
field.get_buffer().connect("changed", lambda buffer: tell("text", text=buffer.props.text))
corner = Gtk.ScrolledWindow(halign="start", valign="start", width_request=300, height_request=60)
corner.add(field)

layers = Gtk.Overlay()
layers.add(area)
layers.add_overlay(corner)

window = Gtk.Window(decorated=False)
screen = Gdk.Display.get_default().get_monitor(0).get_geometry()
window.set_default_size(screen.width, screen.height)
window.add(layers)
window.connect("key-press-event", on_key)
window.connect("focus-in-event", lambda *_: tell("focus"))
window.show_all()
field.grab_focus()
GLib.idle_add(window.present)
Gtk.main()

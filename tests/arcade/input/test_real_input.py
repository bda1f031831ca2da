"""What pyglet and arcade.gui do only with a real display."""

import os
import subprocess
import sys

from machine_needs import need_x11

PRELUDE = """
import subprocess, time
import arcade, arcade.gui, pyglet
from mien import World
from mien.arcade import WorldView
from mien.scene import Input

window = arcade.Window(300, 200, "keys")
world = World(resources=[Input()])

def show(**controls):
    window.show_view(view := WorldView(world, controls=controls))
    return view

def xdotool(command):
    # Returns once the window has had its events, which end with a press of F12.
    done, deadline = [], time.monotonic() + 60
    window.push_handlers(on_key_release=lambda symbol, _: done.append(symbol))
    focus = "search --sync --onlyvisible --name ^keys$ windowfocus --sync "
    subprocess.run(["xdotool", *focus.split()], check=True)
    subprocess.run(["xdotool", *command.split(), "key", "F12"], check=True)
    while arcade.key.F12 not in done and time.monotonic() < deadline:
        window.dispatch_events()
    window.pop_handlers()

def report():
    window.current_view.on_tick()
    print(world.resource(Input))
"""


def run(program):
    need_x11("xvfb-run", "xdotool")
    env = {name: value for name, value in os.environ.items() if name != "ARCADE_HEADLESS"}
    env["LC_ALL"] = "C.UTF-8"  # X11 composes accents by the locale
    command = ["xvfb-run", "-a", sys.executable, "-c", PRELUDE + program]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def test_key_released_under_shift_is_up_and_can_be_pressed_under_shift():
    program = """
show(sword="1")
world.resource(Input).patience = 1
for keys in ("keydown 10", "keydown Shift_L keyup 10 keyup Shift_L", "keydown Shift_L keydown 10"):
    xdotool(keys)
    report()
"""
    down = "Input(held: sword; pressed: sword; buffered: sword)"
    assert run(program) == [down, "Input(no action)", down]


def test_typing_in_a_text_box_does_not_play():
    program = """
show(right="d")
ui = arcade.gui.UIManager()
box = ui.add(arcade.gui.UIInputText(x=10, y=10, width=100, height=30))
ui.enable()
for change in (box.activate, box.deactivate):
    change()
    xdotool("keyup d keydown d")
    report()
print(box.text[0])
"""
    playing = "Input(held: right; pressed: right; buffered: right)"
    assert run(program) == ["Input(no action)", playing, "d"]


def test_pyglets_controller_is_found_when_it_is_plugged_in():
    program = """
from pyglet.input import base
from pyglet.input.controller import Relation

class Device(base.Device):
    controls = [base.Button("0"), *(base.AbsoluteAxis(name, -100, 100) for name in "xy")]
    def get_controls(self):
        return self.controls

class Manager(base.ControllerManager):
    def get_controllers(self):
        return []

manager = Manager()
pyglet.input.ControllerManager = lambda: manager
show(jump="pad a", up="pad leftstick up", down="pad leftstick down")
mapping = {"a": Relation("button", 0), "leftx": Relation("axis", 0), "lefty": Relation("axis", 1)}
pad = base.Controller(Device(None, "simulated"), mapping)
manager.dispatch_event("on_connect", pad)
button, _, y = Device.controls
button.value, y.value = True, -40
report()
print(world.resource(Input).axis("down", "up"))
manager.dispatch_event("on_disconnect", pad)
report()
"""
    assert run(program) == [
        "Input(held: jump; pressed: jump; buffered: jump)",
        "0.25",
        "Input(buffered: jump)",
    ]


def test_keys_keep_their_own_names_on_other_layouts():
    need_x11("setxkbmap")
    program = """
view = show(**{it: it for it in ["w", "z", "e", "3", "9", "comma", "lalt"]})
xdotool("key space")
for layout, keys in [
    ("ru", "keydown 25"),
    ("il", "keydown 25"),
    ("fr", "keydown 25"),
    ("tr(f)", "keydown 26"),  # a letter with no name, where a US keyboard has E
    ("de", "keydown 51"),  # the hash sign
    ("us", "keydown 50 keydown 18 keydown 59"),  # two other keys have "(" and "<" too
    ("us", "keydown 50 keydown 64"),  # Alt is Meta under Shift
]:
    subprocess.run(["setxkbmap", layout], check=True)
    for command in keys, keys.replace("down", "up"):
        xdotool(command)
        view.on_tick()
        print(*world.resource(Input).held)
"""
    lines = run(program)
    assert lines[::2] == ["w", "w", "z", "", "", "9 comma", "lalt"]
    assert not any(lines[1::2])


def test_key_released_in_another_window_can_be_pressed_again():
    program = """
view = show(right="d")
window.pressed_keys.add(arcade.key.D)
window.dispatch_event("on_deactivate")
xdotool("key d")
report()
"""
    assert run(program) == ["Input(pressed: right; buffered: right)"]


def test_a_conversation_and_a_name_by_real_keys_and_clicks():
    need_x11("setxkbmap")
    program = """
from dataclasses import dataclass
from mien import Machine, Pause, State
from mien.scene import Button, Field, Menu, Next, Say, pressed

@dataclass
class Named:
    name: str

def tell(event: Named, keys: Input):
    print(ascii(event.name), *keys.held)

idle, greet = State("idle"), State("greet", Pause(), Say("Hello!", Button("Hi", Next())))
ask = State("ask", Menu(Button("Skip", "skip"), Field("Name", Named)))
moves = [idle.to(greet).when(pressed("talk")), greet.to(ask).on(Next), ask.on(Named).do(tell)]
world = World(resources=[Machine("talk", states=[idle, greet, ask], transitions=moves), Input()])
view = show(talk="space", up="w", down="s")

def do(command):
    xdotool(command)
    view.on_tick()
    view.on_draw()

do("keydown space")
do("sleep 0.8 keyup space")
(pane,) = view._menus._refresh()
print(pane.is_asking)
do("key space")
x, y = pane.boxes[0].center
do(f"search --name ^keys$ mousemove --window %1 {x:.0f} {200 - y:.0f} click 1")
do("key s w s x x x keydown BackSpace sleep 1 keyup BackSpace key w s")
window.set_clipboard_text("-a\\nb-")
do("key ctrl+v")
subprocess.run(["setxkbmap", "de"], check=True)
do("key 47 21 26")  # the key that is a semicolon in the US, a dead accent, and E
do("key 21 44")  # the accent and J, which Unicode has no one letter for
do("key Return")
"""
    assert run(program) == ["False", ascii("ws-ab-öé")]

"""Writes reference.md from the source's signatures, docstrings and `#:` comments."""

import ast
import dataclasses
import inspect
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from textwrap import dedent

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "1"

from mien.world import Listener

PARTS = "scene", "physics", "behaviours", "maths", "net", "arcade", "files", "inspect", "testing"
MODULES = ["mien", *(f"mien.{part}" for part in PARTS)]
PAGE = Path(__file__).with_name("reference.md")
#: By class, the members that other parts of mien use and games do not. All the rest are listed.
INTERNAL = {
    "Actions": "asked",
    "Bar": "check fraction",
    "Body": "dx dy dropping stood_height pinned fit_width fit_height fit_up left_at steered",
    "Budget": "paid short long",
    "Camera": "check",
    "Clock": "inspector listeners",
    "Controls": "fallbacks before_feed takes_pad_press take_presses take_pad_press feed_with "
    "on_key_press on_mouse_press on_mouse_scroll on_mouse_motion",
    "Derived": "__init__ writes_to",
    "Effect": "begun",
    "Flee": "goal threat",
    "FollowCamera": "within_bounds use activate",
    "Game": "before_match",
    "Grid": "edits revision",
    "Inspector": "has_edited",
    "Jump": "used floor_tick lift rising gain expected",
    "Lifetime": "ticks",
    "Listener": " ".join(name for name in vars(Listener) if name[0] != "_"),
    "Machine": "definition chart",
    "MapLayer": "blocks tile_objects picture repeats is_in is_called",
    "HasRows": "heading rows choice action_for",
    "_Listed": "check",
    "Field": "takes",
    "Session": "undo_guesses redo_guesses",
    "Playthrough": "__init__",
    "Input": "tap let_go choices has_tapped tapped",
    "MoveTo": "given_within",
    "Query": "__init__",
    "Snapshot": "__init__ contents contents_for size count_objects",
    "Space": "cells_of version world lift are_blocked ray_test",
    "State": "declarations height",
    "Text": "check filled_in",
    "TiledMap": "errors terrain tilesets origin parallax_origin numbering grid_size render_order",
    "Timed": "since",
    "Tween": "ticks origin ended visit ran shift",
    "Walker": "goes_on goes_up_to given owed planned expected_x expected_y planned_x "
    "checksum resting_checksum asked resume",
    "Wander": "goal",
    "WorldView": "on_hide_view on_update on_draw",
}
HEAD = """# Reference

Every public name. `from mien.prelude import *` gives those of `mien`, `scene`, `physics` and
`behaviours`. A *frozen* component cannot be changed in place: give the entity another with
`world.add`. This page is made from the docstrings, by `docs/make_reference.py`.
"""


def reference():
    parts = [HEAD]
    for module in map(import_module, MODULES):
        parts += [f"## `{module.__name__}`\n", inspect.getdoc(module) + "\n"]
        for name in sorted(module.__all__, key=str.lower):
            parts += [f"### {name}\n", *(f"{block}\n" for block in entry(module, name) if block)]
    return "\n".join(parts)


def entry(module, name):
    """Its paragraphs."""
    value = inspect.unwrap(getattr(module, name))
    if inspect.isfunction(value):
        return [f"`{signature(name, tree_of(value))}`", doc_of(tree_of(value))]
    if inspect.isclass(value):
        return class_entry(name, value)
    if isinstance(value, tuple):
        source = inspect.getsource(module).splitlines()
        line = next(n for n, text in enumerate(source, 1) if text.startswith(f"{name} ="))
        return [note_above(source, line)]
    if hasattr(value, "__supertype__"):  # a NewType has no docstring of its own
        return [import_module(value.__module__).__doc__]
    return class_entry(name, type(value))


def class_entry(name, cls):
    fields, methods = {}, {}
    bases = [base for base in reversed(cls.__mro__) if base.__module__.startswith("mien")]
    for base in bases:
        fields |= fields_of(base)
        methods |= methods_of(base)
    for key in (key for base in bases for key in INTERNAL.get(base.__name__, "").split()):
        if key in fields or key in methods:
            (methods if key in methods else fields).pop(key)
        elif key in INTERNAL.get(name, "").split():
            raise SystemExit(f"INTERNAL lists {name}.{key}, which is gone.")
    call, shown = "", ()
    if init := methods.pop("__init__", None):
        call = f"`{signature(name, init)}`"
    elif dataclasses.is_dataclass(cls) or hasattr(cls, "_fields"):
        is_frozen = hasattr(cls, "_fields") or cls.__dataclass_params__.frozen
        call = f"`{record_signature(name, cls, fields)}`" + ", frozen." * is_frozen
        shown = inspect.signature(cls).parameters
    rows = [f"- `{key}`: {note}" for key, (_, note) in fields.items() if note]
    for key, node in methods.items():
        is_property = any("property" in ast.unparse(it) for it in node.decorator_list)
        head = key if is_property else signature(key, node)
        rows.append(f"- `{head}`: {' '.join(doc_of(node, name).split())}")
    if bare := [f"`{key}`" for key, (_, note) in fields.items() if not note and key not in shown]:
        rows.append(f"- Attributes: {', '.join(bare)}.")
    return [call, doc_of(tree_of(cls)), "\n".join(rows)]


def methods_of(cls):
    nodes = (node for node in tree_of(cls).body if isinstance(node, ast.FunctionDef))
    return {
        node.name: node  # of several overloads, the last
        for node in nodes
        if node.name == "__init__" or node.name[0] != "_"
        if not any(ast.unparse(it).endswith(".setter") for it in node.decorator_list)
    }


def fields_of(cls):
    """Those in its body, and those set on `self`. Each has its default's source, and its note."""
    source, tree, found = dedent(inspect.getsource(cls)).splitlines(), tree_of(cls), {}
    for node in tree.body:
        if isinstance(node, ast.AnnAssign) and not (key := node.target.id).startswith("_"):
            found[key] = node.value and ast.unparse(node.value), note_above(source, node.lineno)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and not dataclasses.is_dataclass(cls):
            targets = getattr(node, "targets", None) or [node.target]
            for key in re.findall(r"self\.([a-z]\w*)", " ".join(map(ast.unparse, targets))):
                if not hasattr(cls, key):
                    found.setdefault(key, (None, note_above(source, node.lineno)))
    return found


def record_signature(name, cls, fields):
    parts = []
    for key, parameter in inspect.signature(cls).parameters.items():
        if key in fields:
            default = None if parameter.default is parameter.empty else fields[key][0]
            if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
                parts.append("*")
            if default and "(" in default.lstrip("("):  # made by a call
                default = "..." if "factory" in default else repr(parameter.default)
            parts.append(f"{key}={default}" if default else key)
    return f"{name}({', '.join(parts)})"


def signature(name, function):
    """With no types but that of its result, since an editor shows those."""
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments = ast.unparse(function.args)
    if function.col_offset:  # a method
        arguments = arguments.partition(", ")[2]
    result = ast.unparse(function.returns).strip("'")
    return f"{name}({arguments})" + ("" if result == "None" else f" -> {result}")


def note_above(source, line):
    notes = []
    while line > 1 and (text := source[line - 2].strip()).startswith("#:"):
        notes.insert(0, text[2:].strip())
        line -= 1
    return " ".join(notes)


def doc_of(node, owner=""):
    if not (doc := ast.get_docstring(node)):
        raise SystemExit(f"{owner} {node.name} needs a docstring, or a place in INTERNAL.")
    return doc


def tree_of(value):
    return ast.parse(dedent(inspect.getsource(value))).body[0]


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

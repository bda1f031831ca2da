"""Writes reference.md from the source's signatures, docstrings and `#:` comments."""

import ast
import dataclasses
import inspect
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from textwrap import dedent, indent
from typing import NamedTuple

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
    "FollowCamera": "within_bounds way_to_pixel use activate",
    "Game": "before_match",
    "Grid": "edits revision",
    "Inspector": "has_edited",
    "Jump": "used floor_tick lift rising gain expected",
    "Lifetime": "ticks",
    "Listener": " ".join(name for name in vars(Listener) if name[0] != "_"),
    "Machine": "definition chart",
    "MapLayer": "blocks tile_objects picture repeats is_in is_called",
    "HasRows": "heading way_back rows choice action_for",
    "_Listed": "check",
    "Field": "takes",
    "Session": "undo_guesses redo_guesses",
    "Playthrough": "__init__ rewind",
    "Input": "tap let_go choices has_tapped tapped",
    "MoveTo": "given_within",
    "Query": "__init__",
    "Snapshot": "__init__ contents contents_for size count_objects may_have_sets",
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
#: Classes that a game is handed and never calls, so that their parameters are not shown.
MADE_BY_MIEN = "Step", "Transition"
#: The source's own names for types, and what the page has in their place.
PLAIN_TYPES = {
    "Art": "dict",
    "AnySprites": "Sprites | dict",
    "Bindings": "dict",
    "Bot": "Callable[[World], Collection[str] | Click | None]",
    "Build": "Callable[[int], World]",
    "Callback": "Callable[[Entity, T], object]",
    "Driver": "Callable[[World], object]",
    "F": "Callable",
    "FilePath": "str | Path",
    "Font": "str | Path",
    "Function": "Callable",
    "Kinds": "Iterable[type]",
    "Map": "TiledMap",
    "Maker": "Callable[[MapObject], Iterable[object]]",
    "Modules": "Iterable[ModuleType | dict]",
    "Size": "Body | tuple[float, float] | float | None",
    "Status": "str",
    "Until": "Callable | type",
}
WIDTH = 88
HEAD = """# Reference

Every public name. `from mien.prelude import *` gives those of `mien`, `scene`, `physics` and
`behaviours`, and each example starts from that line. In an example, `>>>` marks what you type, and
the lines without it are what Python answers.

A *frozen* component cannot be changed in place: give the entity another with `world.add`.
A component is *live* while its entity has it, and *parked* while its state is not active.
A *hook* is a state's `on_enter` or `on_exit`. A *`do` function* is one given to a transition's
`.do(...)`. An *action* is the name of an input, such as `"jump"`.

| In a signature | Means |
|---|---|
| `Point` | An `(x, y)` pair |
| `Path` | A `pathlib.Path` |
| `Callable[[World], bool]` | A function, here one that takes a `World` and returns a `bool` |
| `type[T]`, `T` | Any class, and an object of that same class |
| `type \\| UnionType` | A class, or several written as `Hit \\| Burn` |
| `Declaration` | What `child` and `fresh` return, to list in a `State` |
| `Return` | What `history` and `resume` return, to use as a transition's target |
| `Start` | What `using` returns, to spawn or attach in place of the machine |
| `*` | The parameters after it must be given by name |

This page is made from the docstrings, by `docs/make_reference.py`.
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
        return [code(signature(name, tree_of(value), value)), doc_of(tree_of(value))]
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
    call, shown, doc = "", (), doc_of(tree_of(cls))
    if init := methods.pop("__init__", None):
        call = code(signature(name, init, cls.__init__))
    elif dataclasses.is_dataclass(cls) or hasattr(cls, "_fields"):
        shown = inspect.signature(cls).parameters
        call = code(record_signature(name, cls, fields))
        if hasattr(cls, "_fields") or cls.__dataclass_params__.frozen:
            doc = f"*Frozen.* {doc}"
    if name in MADE_BY_MIEN:
        call, shown = "", ()
    rows, bare = [], []
    for key, field in fields.items():
        head = f"`{key}`" if key in shown else f"`{typed(key, field.type)}`"
        if field.note:
            rows.append(f"- {head}: {field.note}")
        else:
            bare.append(head)
    if bare:
        rows.append(f"- Attributes: {', '.join(bare)}.")
    rows += [method_row(cls, node) for node in methods.values()]
    return [call, doc, "\n".join(rows).rstrip()]


def method_row(cls, node):
    """A list item, with a signature too long for one line, and any example, beneath it."""
    if any("property" in ast.unparse(it) for it in node.decorator_list):
        head = typed(node.name, node.returns)
    else:
        head = signature(node.name, node, getattr(cls, node.name))
    prose, fence, example = doc_of(node, cls.__name__).partition("~~~")
    blocks = [fence + example] if example else []
    if "\n" in head:
        head, blocks = f"{node.name}(...)", [code(head), *blocks]
    beneath = "".join(f"\n\n{indent(block, '  ')}" for block in blocks)
    return f"- `{head}`: {' '.join(prose.split())}{beneath}" + "\n" * bool(blocks)


def methods_of(cls):
    nodes = (node for node in tree_of(cls).body if isinstance(node, ast.FunctionDef))
    return {
        node.name: node  # of several overloads, the last
        for node in nodes
        if node.name == "__init__" or node.name[0] != "_"
        if not any(ast.unparse(it).endswith(".setter") for it in node.decorator_list)
    }


class Field(NamedTuple):
    type: ast.expr | None
    default: ast.expr | None
    note: str


def fields_of(cls):
    """Those in its body, and those set on `self`."""
    source, tree, found = dedent(inspect.getsource(cls)).splitlines(), tree_of(cls), {}
    for node in tree.body:
        if isinstance(node, ast.AnnAssign) and not (key := node.target.id).startswith("_"):
            found[key] = Field(node.annotation, node.value, note_above(source, node.lineno))
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and not dataclasses.is_dataclass(cls):
            targets = getattr(node, "targets", None) or [node.target]
            for key in re.findall(r"self\.([a-z]\w*)", " ".join(map(ast.unparse, targets))):
                if not hasattr(cls, key):
                    kind = getattr(node, "annotation", None)
                    found.setdefault(key, Field(kind, None, note_above(source, node.lineno)))
    return found


def record_signature(name, cls, fields):
    parts = []
    for key, parameter in inspect.signature(cls).parameters.items():
        if key in fields:
            if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
                parts.append("*")
            is_optional = parameter.default is not parameter.empty
            default = default_of(parameter, fields[key].default) if is_optional else None
            parts.append(typed(key, fields[key].type, default))
    return laid_out(name, parts)


def signature(name, node, function):
    args, parameters = node.args, inspect.signature(function).parameters

    def part(arg, default=None, stars=""):
        default = default and default_of(parameters[arg.arg], default)
        return typed(stars + arg.arg, arg.annotation, default)

    positional = [*args.posonlyargs, *args.args]
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    parts = list(map(part, positional, defaults))
    if node.col_offset:  # a method
        del parts[0]
    if args.vararg or args.kwonlyargs:
        parts.append(part(args.vararg, stars="*") if args.vararg else "*")
    parts += map(part, args.kwonlyargs, args.kw_defaults)
    if args.kwarg:
        parts.append(part(args.kwarg, stars="**"))
    result = plain(node.returns)
    return laid_out(name, parts, "" if result == "None" else f" -> {result}")


def default_of(parameter, node):
    """As the source has it, unless that is a call or a constant, which a reader cannot look up."""
    source = ast.unparse(node)
    if "factory" in source:
        return "..."
    is_constant = isinstance(node, ast.Name) and source.isupper()
    return repr(parameter.default) if is_constant or isinstance(node, ast.Call) else source


def laid_out(name, parts, result=""):
    """On one line if it fits, and otherwise with a line for each parameter."""
    if len(line := f"{name}({', '.join(parts)}){result}") <= WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), f"){result}"])


def typed(name, annotation, default=None):
    return name + (f": {plain(annotation)}" if annotation else "") + f" = {default}" * bool(default)


def plain(annotation):
    text = ast.unparse(annotation)
    if "Literal" not in text:
        text = text.replace("'", "")  # the quotes round a class that is defined further on
    text = re.sub(r"(os\.)?PathLike\[str\]", "Path", text)
    return re.sub(r"\w+", lambda word: PLAIN_TYPES.get(word[0], word[0]), text)


def code(text, language="py"):
    """Fenced with tildes, since the tests read backticks as a page's program, and its names."""
    return f"~~~{language}\n{text}\n~~~"


def note_above(source, line):
    notes = []
    while line > 1 and (text := source[line - 2].strip()).startswith("#:"):
        notes.insert(0, text[2:].strip())
        line -= 1
    return " ".join(notes)


def doc_of(node, owner=""):
    if not (doc := ast.get_docstring(node)):
        raise SystemExit(f"{owner} {node.name} needs a docstring, or a place in INTERNAL.")
    prose, prompt, example = doc.partition(">>> ")
    example = re.sub(r" *# doctest:.*", "", example)
    return prose + code(prompt + example, "pycon") if example else prose


def tree_of(value):
    return ast.parse(dedent(inspect.getsource(value))).body[0]


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

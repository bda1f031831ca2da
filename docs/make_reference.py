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
#: What other parts of mien use, and games do not.
INTERNAL = {
    "Actions": ["asked"],
    "Budget": ["paid", "short", "long"],
    "Clock": ["inspector", "listeners"],
    "Derived": ["__init__"],
    "Machine": ["definition", "chart"],
    "MapLayer": ["picture", "repeats", "is_in"],
    "Query": ["__init__"],
    "Snapshot": ["__init__", "contents", "contents_for", "size"],
    "Space": ["__init__", "version", "world"],
    "State": ["declarations", "height"],
    "TiledMap": [
        "errors",
        "terrain",
        "tilesets",
        "origin",
        "parallax_origin",
        "numbering",
        "grid_size",
        "render_order",
    ],
}
#: Fields with `repr=False` are for mien's own use, but for these.
PUBLIC = {"Body.moved_x", "Body.moved_y", "Grid.rows", "MapLayer.objects"}
HEAD = """# Reference

Every public name. [The rules](rules.md) say exactly how they work together. A *frozen* component
cannot be changed in place: give the entity another with `world.add`.

This page is made from the docstrings, by `docs/make_reference.py`.
"""


def reference():
    parts = [HEAD]
    for module in map(import_module, MODULES):
        names = sorted(module.__all__, key=str.lower)
        parts += [f"## `{module.__name__}`\n", inspect.getdoc(module) + "\n"]
        parts += [entry(module, name) for name in names]
    return "\n".join(parts)


def entry(module, name):
    value = inspect.unwrap(getattr(module, name))
    if inspect.isfunction(value):
        return f"### {name}\n\n`{signature(name, tree_of(value))}`\n\n{doc_of(value)}\n"
    if inspect.isclass(value):
        return class_entry(name, value)
    return f"### {name}\n\n{constant_doc(module, name, value)}\n"


def class_entry(name, cls):
    bases = [c for c in cls.__mro__ if c.__module__.startswith("mien") and c is not Listener]
    fields = {key: row for base in bases for key, row in fields_of(base).items()}
    methods = {
        node.name: node
        for base in reversed(bases)
        for node in tree_of(base).body
        if isinstance(node, ast.FunctionDef)
        and (node.name == "__init__" or ast.get_docstring(node))
    }
    for key in INTERNAL.get(name, ()):
        (methods if key in methods else fields).pop(key)
    lines = [f"### {name}\n"]
    if "__init__" in methods:
        lines.append(f"`{signature(name, methods['__init__'])}`\n")
    elif dataclasses.is_dataclass(cls) or hasattr(cls, "_fields"):
        is_frozen = hasattr(cls, "_fields") or cls.__dataclass_params__.frozen
        lines.append(
            f"`{record_signature(name, cls, fields)}`, {'' if is_frozen else 'not '}frozen.\n"
        )
    lines.append(doc_of(cls) + "\n")
    rows = [
        f"- `{key}{kind}`" + (f": {note}" if note else "")
        for key, (kind, _, note) in fields.items()
        if kind is not None
    ]
    for key, node in methods.items():
        if key[0] != "_" and not hasattr(Listener, key) and (doc := ast.get_docstring(node)):
            is_property = any("property" in ast.unparse(it) for it in node.decorator_list)
            shown = f"{key}: {ast.unparse(node.returns)}" if is_property else signature(key, node)
            rows.append(f"- `{shown}`: {' '.join(doc.split())}")
    return "\n".join([*lines, *rows, ""] if rows else lines)


def fields_of(cls):
    """By name: its type as ": int", or None if it is for mien's own use; its default; its note."""
    source, tree, found = dedent(inspect.getsource(cls)).splitlines(), tree_of(cls), {}
    for node in (it for it in tree.body if isinstance(it, ast.AnnAssign)):
        default = node.value and ast.unparse(node.value)
        if not (key := node.target.id).startswith("_"):
            is_inner = "repr=False" in (default or "") and f"{cls.__name__}.{key}" not in PUBLIC
            kind = None if is_inner else f": {ast.unparse(node.annotation)}"
            default = None if default == "field(repr=False)" else default
            kind = kind and kind.replace("_ActionsField", "Actions").replace("'", "")
            found[key] = kind, default, note_above(source, node.lineno)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            for key in re.findall(r"self\.([a-z]\w*)", " ".join(map(ast.unparse, targets))):
                if not hasattr(cls, key) and not dataclasses.is_dataclass(cls):
                    found.setdefault(key, ("", None, note_above(source, node.lineno)))
    return found


def record_signature(name, cls, fields):
    parts = []
    for key, parameter in inspect.signature(cls).parameters.items():
        if key in fields and fields[key][0] is not None:
            default, shown = fields[key][1], parameter.default
            if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
                parts.append("*")
            if default and "(" in default.lstrip("("):  # made by a call
                default = "..." if "factory" in default else repr(shown)
            parts.append(f"{key}={default}" if default else key)
    return f"{name}({', '.join(parts)})"


def signature(name, function):
    arguments = re.sub(r"^(self|cls)(?!:)(, /)?(, )?", "", ast.unparse(function.args))
    result = ast.unparse(function.returns).strip("'")
    return f"{name}({arguments})" + ("" if result == "None" else f" -> {result}")


def constant_doc(module, name, value):
    if isinstance(value, tuple):
        source = inspect.getsource(module).splitlines()
        line = next(n for n, text in enumerate(source, 1) if text.startswith(f"{name} ="))
        return note_above(source, line)
    if hasattr(value, "__supertype__"):  # a NewType has no docstring of its own
        return " ".join(import_module(value.__module__).__doc__.split())
    return doc_of(type(value))


def note_above(source, line):
    notes = []
    while line > 1 and (text := source[line - 2].strip()).startswith("#:"):
        notes.insert(0, text[2:].strip())
        line -= 1
    return " ".join(notes)


def doc_of(value):
    if not (doc := ast.get_docstring(tree_of(value))):
        raise SystemExit(f"{value.__qualname__} is public, and has no docstring.")
    return doc


def tree_of(value):
    return ast.parse(dedent(inspect.getsource(value))).body[0]


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")

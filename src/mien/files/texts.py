"""Finding the texts that are written in a Python file or a machine file, without running it."""

import ast
import tomllib
from collections.abc import Callable, Iterator, Mapping
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

from mien.errors import MienError, file_errors, translatable
from mien.files.reader import read_bytes
from mien.scene import Button, Field, GameOver, Menu, Options, SaveSlots, Say, Text
from mien.scene.words import label_of

Table = Mapping[Callable[..., object], tuple[str, ...]]
#: The arguments that a player reads.
TEXTS: Table = {
    Text: ("text",),
    Button: ("label",),
    Field: ("label",),
    GameOver: ("text",),
    Menu: ("title",),
    Say: ("text", "speaker"),
    Options: ("title",),
    SaveSlots: ("note",),
    translatable: ("text",),
}


class Found(NamedTuple):
    #: None for an f-string, which is filled in before it could be looked up.
    text: str | None
    #: None in a machine file, since tomllib does not say.
    line: int | None = None


def texts_in(path: Path, table: Table = TEXTS) -> list[Found]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".toml":
            return list(_in_toml(tomllib.loads(read_bytes(path).decode("utf-8-sig"))))
        if suffix in (".py", ".pyw"):
            with file_errors(f"read {path}"):
                module = ast.parse(path.read_bytes(), path.name)
            return sorted(_Source(module, table).texts(), key=lambda found: found.line or 0)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise MienError(f"Cannot read {path}: {error}") from None
    raise MienError(f"{path} is neither a .py file nor a .toml file.")


class _Source:
    def __init__(self, module: ast.Module, table: Table) -> None:
        self._nodes, self._table = list(ast.walk(module)), table
        self._by_name = {each.__name__: each for each in table}
        for node in self._nodes:
            if isinstance(node, ast.alias) and node.asname and node.name in self._by_name:
                self._by_name[node.asname] = self._by_name[node.name]
        #: What is assigned at the top level of the file.
        self._constants: dict[str, ast.expr] = {}
        for node in module.body:
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self._constants[name] = value
                case ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                    self._constants[name] = value

    def texts(self) -> Iterator[Found]:
        for node in self._nodes:
            match node:
                case ast.keyword("controls", value):
                    yield from self._actions(value)
                case ast.Call(ast.Attribute(ast.Name("arcade"))):
                    pass  # arcade has a Text too, which mien does not draw
                case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in self._by_name:
                    yield from self._arguments(node, self._by_name[name])

    def _arguments(self, call: ast.Call, called: Callable[..., object]) -> Iterator[Found]:
        parameters = signature(called).parameters.values()
        positional = [
            it.name for it in parameters if it.kind < it.VAR_POSITIONAL and it.name != "self"
        ]
        given = [*zip(positional, call.args), *((it.arg, it.value) for it in call.keywords)]
        for name, value in given:
            if name in self._table[called]:
                yield from self._literals(self._resolved(value))

    def _literals(self, node: ast.expr) -> Iterator[Found]:
        match node:
            case ast.Constant(str(text)):
                yield Found(text, node.lineno)
            case ast.JoinedStr():
                yield Found(None, node.lineno)
            case ast.IfExp(_, either, other):
                yield from self._literals(either)
                yield from self._literals(other)

    def _actions(self, controls: ast.expr) -> Iterator[Found]:
        """`controls` is a dict of bindings, or a list with one for each player."""
        controls = self._resolved(controls)
        players = controls.elts if isinstance(controls, ast.List | ast.Tuple) else [controls]
        for bindings in map(self._resolved, players):
            for key in bindings.keys if isinstance(bindings, ast.Dict) else []:
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield Found(label_of(key.value), key.lineno)

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self._constants.get(node.id, node) if isinstance(node, ast.Name) else node


def _in_toml(value: Any, key: str = "") -> Iterator[Found]:
    """A component is a table under its class's name. A button is a table in a list of `buttons`."""
    if isinstance(value, list):
        for item in value:
            yield from _in_toml(item, "Button" if key == "buttons" else "")
    elif isinstance(value, dict):
        texts = next((names for it, names in TEXTS.items() if it.__name__ == key), ())
        for name, item in value.items():
            if name in texts and isinstance(item, str):
                yield Found(item)
            else:
                yield from _in_toml(item, name)

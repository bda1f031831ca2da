"""A TOML file to a Machine. docs/machine-files.md describes the file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from mien.chart.declaration import Declaration, child, fresh
from mien.chart.machine import Machine
from mien.chart.sequence import sequence, step
from mien.chart.state import ANY, MAX_NESTING, Return, State, Transition
from mien.errors import MienError, file_errors, report, suggest
from mien.files.values import Misfit, convert, table, wrong
from mien.files.vocabulary import Modules, Vocabulary
from mien.saves.files import FilePath

MAX_BYTES = 4 * 2**20
MAX_KEY_WORK = 20_000_000

# The closing quotes are optional, so that text which lacks them is still passed over only once.
_TEXT_AND_COMMENTS = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?|#[^\n]*'''
    r"""|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?""",
    re.DOTALL,
)

_BUNDLE = ("components", "fresh", "child")
_FLAGS = ("parallel", "final", "remember")
_STATE = (*_BUNDLE, "shared", "states", "initial", "on_enter", "on_exit", *_FLAGS)
_STEP = (*_BUNDLE, "shared", "name", "until", "seconds", "on_enter", "on_exit")
_TRANSITION = ("from", "to", "on", "when", "after", "held", "every", "do", "reenter", "buffered")


def load_machine(path: FilePath, modules: Modules) -> Machine:
    """Build a Machine from a TOML file that names classes and functions of `modules`.

    The file is data: nothing in it is imported or evaluated.
    """
    return read_machine(Path(path), read_bytes(Path(path)), Vocabulary(modules))


def read_bytes(path: Path) -> bytes:
    with file_errors(f"read {path}"), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise MienError(f"{path} is over the limit of {MAX_BYTES // 2**20} MiB for a machine.")
    return data


def read_machine(path: Path, data: bytes, vocabulary: Vocabulary) -> Machine:
    try:
        text = data.decode("utf-8-sig")
        _check_keys(text, path)
        document = tomllib.loads(text)
    except UnicodeError:
        raise MienError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise MienError(f"{path} is not valid TOML: {error}") from None
    reader = _Reader(vocabulary)
    machine = reader.machine(document, path.stem)
    if machine is None:
        raise report(f"Cannot load {path}", reader.problems)
    return machine


def _check_keys(text: str, path: Path) -> None:
    """tomllib's time and memory go with the number of keys times the length of the longest."""
    bare = _TEXT_AND_COMMENTS.sub("", text)
    longest = 1 + max(key.count(".") for key in re.split(r"[=,\n]", bare))
    if longest * (bare.count(".") + bare.count("=")) > MAX_KEY_WORK:
        raise MienError(f"{path} has keys of up to {longest:,} dotted parts, which is too many.")


class _Reader:
    """Goes on past a problem wherever it can, to list them all."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._states: dict[str, State] = {}
        self._shared: dict[str, list[object]] = {}
        self.problems: list[str] = []

    @contextmanager
    def _at(self, path: str) -> Iterator[None]:
        try:
            yield
        except Misfit as misfit:
            self.problems.append(str(misfit))
        except MienError as error:
            self.problems.append(str(Misfit(path, str(error))))

    def machine(self, document: dict[str, Any], stem: str) -> Machine | None:
        with self._at(""):
            parts = ["steps"] if "steps" in document else ["initial", "states", "transitions"]
            table(document, "", ("name", "shared", *parts))
            for name, bundle in table(document.get("shared", {}), "shared").items():
                path = f"shared.{name}"
                self._shared[_normalised(name)] = self._bundle(table(bundle, path, _BUNDLE), path)
            name = _normalised(convert(document.get("name", stem), str, "name"))
            if "steps" in document:
                return self._sequence(name, convert(document["steps"], list, "steps"))
            states = self._children(document, "", 0)
            transitions = []
            entries = convert(document.get("transitions", []), list, "transitions")
            for at, entry in enumerate(entries):
                with self._at(f"transitions[{at}]"):
                    transitions.append(self._transition(entry, f"transitions[{at}]"))
            initial = self._state(document["initial"], "initial") if "initial" in document else None
            if not self.problems:
                return Machine(name, states=states, transitions=transitions, initial=initial)
        return None

    def _sequence(self, name: str, entries: list[Any]) -> Machine | None:
        steps = []
        for at, body in enumerate(entries):
            path = f"steps[{at}]"
            with self._at(path):
                components = self._bundle(table(body, path, _STEP), path)
                options = self._hooks(body, path)
                if "name" in body:
                    options["name"] = _normalised(convert(body["name"], str, f"{path}.name"))
                if "until" in body:
                    options["until"] = self._vocabulary.event_or_function(
                        body["until"], f"{path}.until"
                    )
                if "seconds" in body:
                    options["seconds"] = self._delay(body["seconds"], f"{path}.seconds")
                steps.append(step(*components, *self._shared_by(body, path), **options))
        return None if self.problems else sequence(name, *steps)

    def _hooks(self, body: dict[str, Any], path: str) -> dict[str, Any]:
        keys = [key for key in ("on_enter", "on_exit") if key in body]
        return {key: self._vocabulary.function(body[key], f"{path}.{key}") for key in keys}

    def _delay(self, value: Any, path: str) -> Any:
        is_named = isinstance(value, str) and value.isidentifier()
        return self._vocabulary.function(value, path) if is_named else convert(value, float, path)

    def _children(self, parent: dict[str, Any], prefix: str, depth: int) -> list[State]:
        if depth > MAX_NESTING:
            raise Misfit("states", f"nested over {MAX_NESTING} deep.")
        states = []
        for name, body in table(parent.get("states", {}), f"{prefix}states").items():
            path = f"{prefix}states.{name}"
            with self._at(path):
                table(body, path, _STATE)
            children = self._children(table(body, path), f"{path}.", depth + 1)
            components = self._bundle(body, path)
            options: dict[str, Any] = {}
            with self._at(path):
                components += self._shared_by(body, path)
                for key in _FLAGS:
                    options[key] = convert(body.get(key, False), bool, f"{path}.{key}")
                options |= self._hooks(body, path)
                if "initial" in body:
                    options["initial"] = self._state(body["initial"], f"{path}.initial")
            states.append(State(_normalised(name), *components, children=children, **options))
            self._states[states[-1].name] = states[-1]
        return states

    def _shared_by(self, body: dict[str, Any], path: str) -> Iterator[object]:
        for name in convert(_listed(body.get("shared", [])), list[str], f"{path}.shared"):
            if _normalised(name) not in self._shared:
                raise Misfit(
                    f"{path}.shared", f"there is no [shared.{name}].{suggest(name, self._shared)}"
                )
            yield from self._shared[_normalised(name)]

    def _bundle(self, body: dict[str, Any], path: str) -> list[object]:
        parts: list[object] = []
        for key, wrap in (("components", Declaration), ("fresh", fresh)):
            with self._at(path):
                for name, values in table(body.get(key, {}), f"{path}.{key}").items():
                    with self._at(path):
                        parts.append(
                            wrap(self._vocabulary.component(name, values, f"{path}.{key}.{name}"))
                        )
        with self._at(path):
            for name, inner in table(body.get("child", {}), f"{path}.child").items():
                place = f"{path}.child.{name}"
                bundle = self._bundle(table(inner, place, ("components", "fresh")), place)
                parts += [child(_normalised(name), part) for part in bundle]
        return parts

    def _state(self, name: Any, path: str) -> State:
        if not isinstance(name, str):
            raise wrong(path, "a state's name", name)
        if _normalised(name) not in self._states:
            raise Misfit(path, f"there is no state {name!r}.{suggest(name, self._states)}")
        return self._states[_normalised(name)]

    def _target(self, value: Any, path: str) -> State | Return:
        if not isinstance(value, dict):
            return self._state(value, path)
        if "resume" in value:
            return self._state(table(value, path, ["resume"])["resume"], f"{path}.resume").resume()
        table(value, path, ("resume", "history", "deep", "default"))
        return self._state(value.get("history"), f"{path}.history").history(
            convert(value.get("deep", False), bool, f"{path}.deep"),
            self._target(value["default"], f"{path}.default") if "default" in value else None,
        )

    def _transition(self, entry: Any, path: str) -> Transition:
        vocabulary = self._vocabulary
        table(entry, path, _TRANSITION)
        if "from" not in entry or not ("to" in entry or "on" in entry):
            raise Misfit(path, "a transition needs `from` and `to`; a reaction, `from` and `on`.")
        targets = [self._target(one, f"{path}.to") for one in _listed(entry.get("to", []))]
        if entry["from"] != "ANY" or "ANY" in self._states:
            source = self._state(entry["from"], f"{path}.from")
            transition = source.to(*targets) if "to" in entry else Transition(source, ())
        elif len(targets) == 1:
            transition = ANY.to(targets[0])
        else:
            raise Misfit(f"{path}.to", "a transition from ANY has one target.")
        if events := [vocabulary.event(one, f"{path}.on") for one in _listed(entry.get("on", []))]:
            transition = transition.on(reduce(or_, events))
        elif "on" in entry:
            raise Misfit(f"{path}.on", "expected at least one event.")
        for key, add in (("when", Transition.when), ("do", Transition.do)):
            for name in _listed(entry.get(key, [])):
                transition = add(transition, vocabulary.function(name, f"{path}.{key}"))
        for key in ("after", "held", "every"):
            if key in entry:
                value, place = entry[key], f"{path}.{key}"
                time = self._delay(value, place) if key == "after" else convert(value, float, place)
                transition = getattr(transition, key)(time)
        for key in ("reenter", "buffered"):
            if convert(entry.get(key, False), bool, f"{path}.{key}"):
                transition = getattr(transition, key)()
        return transition


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _normalised(name: str) -> str:
    """Editors differ in how they store an accented letter."""
    return unicodedata.normalize("NFC", name)
